"""The passes over the corpus that queries need, done once."""
