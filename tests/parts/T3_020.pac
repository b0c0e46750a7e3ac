motors = grid(2, 2, dx=160, dy=60)
output frame = box(x=50, y=72, z=3) + box(x=160, y=12, z=3, at=[(0, -30), (0, 30)]) + cylinder(d=22, z=3, at=motors)
  |> drill(d=5, at=motors)
  |> drill(d=3.2, at=grid(2, 2, dx=20, dy=20))
