"""A run's outputs and its trace."""
