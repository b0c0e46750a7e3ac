# A thick freeform roof with n rows of eight skylights, which have round corners.
param n: Int = 6
rises = [1400mm, 2100mm, 1100mm]
arches = [spline([(0, i * 3000, 0), (4000, i * 3000, rise), (8000, i * 3000, 0)]) for i, rise in enumerate(rises)]
light = extrude(rect(u=560, v=480, round=90), z=-500..3000)
lights = [move(light, x=850 + i * 900, y=600 + j * 5760 / n) for i in range(8) for j in range(n)]
output part = thicken(loft(arches), by=120) - lights
