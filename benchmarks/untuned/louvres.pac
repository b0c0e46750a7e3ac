# n upright sun louvres. Each twists by its own angle, and swells at its middle.
param n: Int = 36

fn profile(i: Int, k: Int) -> Surface {
  turned = rotate(ellipse(u=240 + k * (3 - k) * 20, v=40), k * 25deg * sin(i * 0.35rad))
  return place(move(turned, x=i * 320), z=k * 1000)
}

output part = [loft([profile(i, k) for k in range(4)]) for i in range(n)]
