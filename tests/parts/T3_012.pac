use "star"
output idler = box(x=60, y=60, z=5) + cylinder(d=20, z=5..18) + cylinder(d=14, z=18..40)
  + extrude(star(16, 20, 16), z=10..18)
  |> drill(d=8)
  |> drill(d=6, at=grid(2, 2, dx=44, dy=44))
