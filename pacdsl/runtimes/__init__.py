"""The kernel interface, what stands on it once, and its two implementations."""
