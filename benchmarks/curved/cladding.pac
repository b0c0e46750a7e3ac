# n doubly curved panels, no two alike.
param n: Int = 120

fn rib(i: Int, k: Int) -> Curve {
  rise = 40mm + 25mm * sin((i * 0.31 + k * 0.8) * 1rad)
  x = i % 12 * 620mm
  y = i // 12 * 420mm + k * 200mm
  return spline([(x, y, 0), (x + 300, y, rise), (x + 600, y, 0)])
}

output part = [thicken(loft([rib(i, k) for k in range(3)]), by=6) for i in range(n)]
