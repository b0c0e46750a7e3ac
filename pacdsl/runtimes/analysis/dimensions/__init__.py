"""The dimensions that fix a solid, as a drawing gives them. Start at `scheme.py`."""
