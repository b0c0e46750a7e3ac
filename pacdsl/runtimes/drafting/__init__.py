"""Draughting: from solids to the sheets of `formats.drawing`. Start at `outputs.py`."""
