"""Read dumps into the lake, and settle which revision of each article is current."""
