"""Decide which person each tagged name refers to."""
