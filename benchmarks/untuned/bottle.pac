# A smooth oval bottle with n rows of grip dimples, five on each side.
param n: Int = 6
widths = [90mm, 96mm, 88mm, 56mm]
body = loft([place(ellipse(u=width, v=50), z=z) for z, width in zip([0mm, 60mm, 120mm, 160mm], widths)])
sag = [0.9mm, 0.2mm, 0mm, 0.2mm, 0.9mm]
dimples = [
  sphere(d=8, at=((i - 2) * 8, side * (27.5 - 1.6 * sag[i]), 25 + j * 72 / n))
  for i in range(5)
  for j in range(n)
  for side in [-1, 1]
]
output part = body - dimples
