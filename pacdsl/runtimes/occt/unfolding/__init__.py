"""Laying faces flat, for sheets and for surfaces."""
