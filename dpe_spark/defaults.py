"""Defaults that the command line shares with the library. It imports nothing, for `--help`."""

# The mentions in a period that someone needs to be offered for a role.
ROLE_MENTIONS = 10
