# n smooth lofts, each through five ellipses of its own.
param n: Int = 24

fn rim(i: Int, k: Int) -> Surface {
  width = 90mm + 14mm * sin((i * 0.7 + k * 0.9) * 1rad)
  return place(ellipse(u=width, v=0.7 * width) |> move(x=i % 6 * 130, y=i // 6 * 100), z=k * 35)
}

output part = [loft([rim(i, k) for k in range(5)]) for i in range(n)]
