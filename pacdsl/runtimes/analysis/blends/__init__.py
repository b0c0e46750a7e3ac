"""What a fillet, chamfer or shell should do to a solid, worked out from its topology alone."""
