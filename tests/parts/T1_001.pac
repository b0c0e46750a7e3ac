output block = box(x=50, y=30, z=20)
