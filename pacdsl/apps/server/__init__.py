"""The HTTP server under `pacdsl view` and `pacdsl serve`: each brings its own routes."""
