plan "Waffle pavilion"

param span: Length = 270mm in 220mm..320mm  "Between the outer ribs of the model"
param rib_count: Int = 7 in 4..9  "In each direction"
param depth: Length = 22mm in 18mm..30mm
param t: Length = 3mm in 2mm..4mm  "The plywood's thickness"

# A square piece of a dome, which stands on its four corners.
inner = 0.87 * span
sunk = sqrt(inner**2 - span**2 / 2)
vault = sphere(r=inner + depth, at=(0, 0, -sunk))
  - sphere(r=inner, at=(0, 0, -sunk))
  & box(x=span + 30, y=span + 30, z=span)

stations = linspace(-span / 2, span / 2, rib_count)

# Where two ribs cross, one is slotted from above and the other from below, as far as this height.
fn halfway(a: Length, b: Length) -> Length {
  return sqrt((inner + depth / 2)**2 - a**2 - b**2) - sunk
}

across = [section(vault, x=x) - [rect(u=t, v=halfway(x, y)..span, at=(y, 0)) for y in stations] for x in stations]
along = [section(vault, y=y) - [rect(u=t, v=-1..halfway(x, y), at=(x, 0)) for x in stations] for y in stations]
ribs = concat([
  [extrude(rib, x=x - t / 2 .. x + t / 2) for rib, x in zip(across, stations)],
  [extrude(rib, y=y - t / 2 .. y + t / 2) for rib, y in zip(along, stations)],
])

# Each label sits between two slots, and follows its rib to the sheet.
spot = (stations[rib_count // 2] + stations[rib_count // 2 - 1]) / 2
marks = [
  text(letter + str(i + 1), height=7, at=(spot, halfway(spot, station)))
  for letter in ["A", "B"]
  for i, station in enumerate(stations)
]
layout = nest(concat([across, along]), sheet=(600, 400), gap=3)

output model = ribs |> move(x=300, y=620) |> style(color="#d9b382", layer="Model")
output cut = [row.part for row in layout] |> style(color="#d9b382", layer="Cut")
output labels = [mark |> rotate(row.turn) |> move(by=row.by) for mark, row in zip(marks, layout)]
  |> style(color="#1f4e9e", layer="Engrave")

expect overlap(ribs) ~= 0, "the slots don't clear each other"
expect all([len(pieces(part)) == 1 for part in cut]), "a slot cuts a rib in two"
expect all([area(label - part) ~= 0 for label, part in zip(labels, cut)]), "a label is off its rib"
