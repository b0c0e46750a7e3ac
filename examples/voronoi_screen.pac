plan "Voronoi screen"

param width: Length = 3m in 2m..4m  "Measured along the wall"
param height: Length = 1.8m in 1.2m..2.4m
param radius: Length = 2m in 1.5m..6m
param t: Length = 30mm in 10mm..60mm
param web: Length = 40mm in 20mm..60mm  "Between two openings"
param columns: Int = 9 in 4..12
param rows: Int = 5 in 3..7
param seed: Int = 1 in 0..99

# The wall is a little larger than the screen, whose middle goes to the wall's.
half = 1rad * (width / 2 + 10) / radius
left = (-radius * sin(half), radius * cos(half))
wall = extrude(path([left, arc_to((-left.x, left.y), through=(0, radius))]), by=(0, 0, height))

# One point in each square of a grid, so that no cell is tiny.
fn stray(i: Int) -> Number {
  return 0.1 + 0.8 * random(1000 * seed + i)
}

points = [
  (width * ((i + stray(40 * j + i)) / columns - 0.5), height * ((j + stray(40 * j + i + 20)) / rows - 0.5))
  for i in range(columns)
  for j in range(rows)
]
panel = rect(u=width, v=height)
cells = voronoi(points, inside=offset(panel, by=-web))
lattice = panel - [offset(cell, by=-web / 2) for cell in cells]

screen = thicken(wrap(lattice, onto=wall)[0], by=centered(t)) |> style(color="#b5651d", layer="Screen")

expect count(screen, faces(kind="cylinder")) == 2
expect volume(screen) ~= area(lattice) * t, "bending about its middle keeps a sheet's volume"
expect area(lattice) < area(panel) / 2, "the screen should be mostly open"
output screen
