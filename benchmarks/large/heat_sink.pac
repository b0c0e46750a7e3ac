param n: Int = 400
side = round(sqrt(n))
pins = cylinder(d=2, z=4..24, at=grid(side, side, dx=4, dy=4))
output sink = box(x=side * 4 + 4, y=side * 4 + 4, z=4) + pins
