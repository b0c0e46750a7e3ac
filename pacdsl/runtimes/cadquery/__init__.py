"""The instruction set on CadQuery and OpenCASCADE."""
