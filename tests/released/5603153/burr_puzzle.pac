plan "Six-piece burr"

param stick: Length = 20mm in 12mm..30mm  "The side of each square stick"
param length: Length = 100mm in 60mm..140mm
param clearance: Length = 0.2mm in 0mm..0.6mm  "Between any two pieces. At 0 their faces coincide"
param pull: Length = 0mm in 0mm..140mm  "Slides the key out"

require length >= 3 * stick, "the sticks must reach past the knot"

cell = stick / 2
gap = clearance / 2

# A stick lies along X on z=0, and is notched from below. These sizes count cells.
fn notch(left: Int, right: Int, front: Int, back: Int, depth: Int) -> Solid {
  x = left * cell - gap .. right * cell + gap
  y = front * cell - gap .. back * cell + gap
  return box(x=x, y=y, z=0 .. depth * cell + gap)
}

blank = box(x=length, y=stick - clearance, z=gap .. stick - gap)
deep_front = notch(-1, 1, -1, 0, 2)
deep_back = notch(-1, 1, 0, 1, 2)
shapes = [
  blank,
  blank - notch(-2, 2, -1, 1, 1) - deep_front,
  blank - notch(-2, -1, -1, 1, 1) - notch(1, 2, -1, 1, 1) - deep_back,
  blank - deep_front,
  blank - notch(-1, 2, -1, 1, 1) - deep_front,
  blank - notch(-2, 2, -1, 1, 1) - deep_back,
]
colors = ["#c0503c", "#e0b070", "#8a5a34", "#b9854c", "#5f7d6e", "#93b09e"]

# The sticks lie in pairs along X, Y and Z. Only 0, the key, can move at first.
# They come out in this order: 0 toward +X, 3 toward +Y, 5 toward -X, 1 toward -Y, 2 toward +X.
fn placed(i: Int) -> Solid {
  return shapes[i]
    |> rotate(i % 2 * 180deg, axis=X)
    |> rotate(i // 2 * 120deg, axis=(1, 1, 1))
    |> style(color=colors[i])
}

sticks = [placed(i) for i in range(6)]

fn is_free(i: Int, way: Direction) -> Bool {
  return overlap(move(sticks[i], by=way * cell), [sticks[j] for j in range(6) if j != i]) ~= 0
}

expect overlap(sticks) ~= 0, "two pieces overlap"
expect min([distance(sticks[i], sticks[j]) for i in range(6) for j in range(i)]) ~= clearance
expect is_free(0, X), "the key is stuck"
expect not any([is_free(i, way) for i in range(1, 6) for way in [X, -X, Y, -Y, Z, -Z]]), "a piece is loose"
output key = move(sticks[0], x=pull)
output knot = sticks[1:]
