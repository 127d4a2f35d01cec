"""Score a lake's models side by side, with no JVM."""
