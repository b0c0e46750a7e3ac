"""The Rhino.Compute kernel."""
