"""Defaults that the command line shares with the library. It imports nothing, for `--help`."""

# The mentions in a period that someone needs to be offered for a role.
ROLE_MENTIONS = 10

# The mentions that someone needs in both periods, for the cosine to score a change of career.
CAREER_MENTIONS = 10

# Clustering by section takes people with so many mentions in a period, and such a share of them in
# one section. It averages over so many seeds.
SECTION_MENTIONS = 100
SECTION_SHARE = 0.35
SECTION_SEEDS = 3
