"""Hints for common mistakes, most of them habits from other languages."""
