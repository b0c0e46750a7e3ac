"""The geometry of .3dm files, to and from OpenCASCADE."""
