# Framed panels round a curved wall. Each has a window of its own size.
param n: Int = 1000
rows = round(sqrt(n * 0.4))
columns = n // rows

fn panel(i: Int, j: Int) -> Solid {
  open = 0.5 + 0.3 * sin((i * 0.37 + j * 0.23) * 1rad)
  frame = rect(u=1400, v=3000) - rect(u=1400 * open, v=3000 * open)
  return extrude(frame, y=80, at=(0, columns * 800, j * 3100)) |> rotate(i * 110deg / columns)
}

output panels = [panel(i, j) for j in range(rows) for i in range(columns)]
