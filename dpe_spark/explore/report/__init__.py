"""The paper's figures and tables for a user's own corpus, as one HTML file."""
