"""Faces as patches, and surfaces skinned through curves."""
