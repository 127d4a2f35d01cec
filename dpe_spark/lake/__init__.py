"""The lake: its Delta tables, its record of runs, and the Spark session that writes it."""
