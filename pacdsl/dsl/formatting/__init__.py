"""The parts of `formatter.py`: a statement's tokens grouped by brackets, and their layout."""
