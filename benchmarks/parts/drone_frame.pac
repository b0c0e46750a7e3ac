param size: Length = 60
motors = ring(4, r=size)
output part = box(x=30, y=30, z=3) + around(box(x=15..size, y=10, z=3), 4) + cylinder(d=18, z=3, at=motors)
  |> drill(d=5, at=motors)
  |> drill(d=3.2, at=grid(2, 2, dx=20, dy=20))
