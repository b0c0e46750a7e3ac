"""STEP output."""
