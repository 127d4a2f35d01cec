"""Build the vocabulary, and count co-occurrences into a sparse PPMI matrix per period."""
