# A helical gear with n straight-flanked teeth, a bore and six holes.
param n: Int = 40
radii = [n - 2.5, n + 2, n + 2, n - 2.5]
teeth = [
  (r * cos((i + at) * 360deg / n), r * sin((i + at) * 360deg / n))
  for i in range(n)
  for r, at in zip(radii, [0, 0.22, 0.42, 0.64])
]
output part = extrude(polygon(teeth), z=16, twist=12deg)
  |> drill(d=n / 2)
  |> drill(d=n / 4, at=ring(6, d=n * 1.1))
