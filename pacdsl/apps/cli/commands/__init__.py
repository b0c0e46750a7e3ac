"""A module for each command. It has a `command`, and imports what is slow only when that runs."""
