"""Tokens, sentences and spelling: what every step needs to know about text."""
