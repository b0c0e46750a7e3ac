"""The grammar, and the highlighting grammar for editors."""
