# n rods, each along a wavy spline of its own.
param n: Int = 40

fn wave(i: Int) -> Curve {
  return spline([(i * 110, 40 * sin((i * 0.5 + k * 1.3) * 1rad), k * 180) for k in range(6)])
}

output part = [pipe(wave(i), d=20) for i in range(n)]
