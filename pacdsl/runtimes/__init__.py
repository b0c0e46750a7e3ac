"""Builds, checks and writes what a plan describes. docs/architecture.md has a map of these folders."""
