output dome = cylinder(d=40, z=3) + (sphere(d=40, at=(0, 0, 3)) & box(x=50, y=50, z=3..30))
