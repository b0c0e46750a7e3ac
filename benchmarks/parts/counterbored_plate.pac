param size: Length = 8
output part = box(x=60, y=40, z=size) |> drill(d=5.5, at=grid(2, 2, dx=44, dy=24), cbore_d=10, cbore_depth=3)
