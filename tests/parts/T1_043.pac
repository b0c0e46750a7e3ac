output capsule = cylinder(d=30, z=50) + sphere(d=30, at=[(0, 0, 0), (0, 0, 50)])
