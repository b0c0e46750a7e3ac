posts = grid(3, 2, dx=30, dy=30)
output plate = box(x=80, y=50, z=3) + cylinder(d=8, z=3..15, at=posts)
  |> drill(d=3.2, at=posts)
