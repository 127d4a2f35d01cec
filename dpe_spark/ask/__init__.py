"""Ask a finished model, with no JVM."""
