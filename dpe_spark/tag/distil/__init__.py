"""Train a `fast` tagger on the names that a transformer found."""
