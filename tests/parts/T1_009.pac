output disc = cylinder(d=50, z=2)
