output shaft = cylinder(d=20, z=60) - box(x=7..11, y=6, z=60)
