"""The features of a solid, found from its geometry alone. Start at `inventory.py`."""
