# A ball with n dimples on a golden spiral.
param n: Int = 110

fn centre(i: Int) -> Point {
  h = 1 - (2 * i + 1) / n
  return (25mm * sqrt(1 - h * h) * cos(i * 137.508deg), 25mm * sqrt(1 - h * h) * sin(i * 137.508deg), 25mm * h)
}

output part = sphere(d=42.7) - sphere(d=8.4, at=[centre(i) for i in range(n)])
