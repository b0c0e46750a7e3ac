plan "Gridshell"
units m

param span: Length = 7m in 6m..8m
param depth: Length = 5.4m in 4.5m..6m
param rise: Length = 2.8m in 2m..3.4m
param columns: Int = 8 in 5..12
param rows: Int = 6 in 4..10
param joint: Length = 30mm in 10mm..50mm  "The gap between panels"

# One parabola slides along another. So every bay is a parallelogram, and its panel is flat.
fn node(i: Int, j: Int) -> Point {
  u = 2 * i / columns - 1
  v = 2 * j / rows - 1
  return (u * span / 2, v * depth / 2, rise * (1 - u**2 / 2 - v**2 / 2))
}

bays = [[node(i, j), node(i + 1, j), node(i + 1, j + 1), node(i, j + 1)] for j in range(rows) for i in range(columns)]
facets = [surface(path(bay, closed=true)) for bay in bays]
axes = concat(
  [line(node(i, j), node(i + 1, j)) for j in range(rows + 1) for i in range(columns)],
  [line(node(i, j), node(i, j + 1)) for i in range(columns + 1) for j in range(rows)],
)

# Each bar stops at a hub, so it is shorter than its axis by one hub.
hub_d = 0.14m
bar_d = 0.08m
bars = [pipe(trim(axis, hub_d / 2 / length(axis) .. 1 - hub_d / 2 / length(axis)), d=bar_d) for axis in axes]
hubs = sphere(d=hub_d, at=[node(i, j) for j in range(rows + 1) for i in range(columns + 1)])

blanks = [offset(unfold(facet).blank, by=-joint / 2) for facet in facets]
marks = ["P" + str(i + 1) for i in range(len(blanks))]
letter_height = min(span / columns, depth / rows) / 5
layout = nest(blanks, sheet=(2.1, 6), gap=0.01)

# The model stands behind the sheets.
behind = (0.75 * span, depth / 2 + 7m, 0)
output frame = concat(bars, hubs) |> move(by=behind) |> style(color="#8a6a45", layer="Frame")
output skin = [style(facet, name=mark, color="#a9cbe0", layer="Skin") for facet, mark in zip(facets, marks)]
  |> move(by=behind)
output cut = [row.part for row in layout] |> style(color="#a9cbe0", layer="Cut")
output labels = [
  text(mark, height=letter_height, at=centroid(part), stroke=true) |> style(color="#1f4e9e", layer="Engrave")
  for mark, part in zip(marks, cut)
]

output panel_list = [{mark: mark, sheet: row.sheet + 1, area: area(row.part)} for mark, row in zip(marks, layout)]
lengths = [round(length(axis) - hub_d, to=1mm) for axis in axes]
output cut_list = [
  {mark: "B" + str(i + 1), length: alike[0], count: len(alike)}
  for i, alike in enumerate(group(sort(lengths), by=sort(lengths)))
]
output stock = sum([row.count * row.length for row in cut_list])

fn blank_area(bay: [Point]) -> Area {
  a = bay[1] - bay[0]
  b = bay[3] - bay[0]
  sine = sin(angle(a, b))
  return (length(a) - joint / sine) * (length(b) - joint / sine) * sine
}

expect all([bay[0] + bay[2] ~= bay[1] + bay[3] for bay in bays]), "a bay is warped"
expect all([area(part) ~= blank_area(bay) for part, bay in zip(cut, bays)]), "a panel doesn't fit its bay"
expect all([contains(part, [bounds(label).min, bounds(label).max]) for label, part in zip(labels, cut)]),
  "a label is off its panel"
expect sum([row.count for row in cut_list]) == 2 * rows * columns + rows + columns
expect stock * pi * bar_d**2 / 4 ~= volume(bars), "the list isn't of these bars"
