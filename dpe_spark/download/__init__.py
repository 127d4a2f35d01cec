"""Fetch articles from a publisher into files that ingest reads."""
