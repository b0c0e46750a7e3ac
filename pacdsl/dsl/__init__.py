"""The language: syntax, types, checking and formatting. No kernel is imported here."""
