# A conical knob with n rings of 18 dimples, which shrink toward its top.
param n: Int = 7
dimples = [
  around(sphere(d=7 - i * 0.3, at=(41 - (7 + i * 8) / 5, 0, 7 + i * 8)) |> rotate(i * 10deg), 18)
  for i in range(n)
]
output part = cone(d1=80, d2=54, z=65) - concat(dimples)
