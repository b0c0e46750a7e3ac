param size: Length = 15
output part = box(x=60, y=40, z=3) + box(x=2, y=40, z=3 .. 3 + size, at=grid(5, 1, dx=12, dy=0))
