"""Find the names of people in each distinct text."""
