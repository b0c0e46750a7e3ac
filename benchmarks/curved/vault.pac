# A freeform vault as n rows of ten thick panels.
param n: Int = 8
arches = [
  spline([(-w, y, 0), (-0.6 * w, y, 0.75 * h), (0, y, h), (0.6 * w, y, 0.75 * h), (w, y, 0)])
  for y, w, h in zip([0mm, 2000mm, 4000mm], [1500mm, 1900mm, 1400mm], [1600mm, 2100mm, 1300mm])
]
output part = thicken(panels(loft(arches), 10, n), by=20)
