"""Helpers for OpenCASCADE shapes, shared by the CadQuery kernel, the file writers and the Rhino conversion."""
