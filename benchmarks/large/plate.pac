param n: Int = 1024
side = round(sqrt(n))
output plate = box(x=side * 5, y=side * 5, z=2) |> drill(d=3, at=grid(side, side, dx=5, dy=5))
