output plate = box(x=80, y=60, z=centered(5)) |> drill(d=4.2, at=grid(2, 2, dx=64, dy=44))
