output bolt = cylinder(d=10, z=30) + extrude(ngon(6, d=19.6), z=30..37)
