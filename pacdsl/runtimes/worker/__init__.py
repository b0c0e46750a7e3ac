"""Runs happen in another process, because OpenCASCADE can crash or spin, and takes seconds to import."""
