plan "Attractor panel"

param columns: Int = 50 in 10..60
param rows: Int = 40 in 10..50
param spacing: Length = 12mm in 10mm..20mm
param attractor: Point2 = (-110, 60)  "The holes are largest here"
param reach: Length = 380mm in 100mm..600mm  "Beyond this they are all the smallest"

thickness = 2mm
web = 1.5mm
smallest = 2mm
width = (columns + 2) * spacing
depth = (rows + 2) * spacing

centers = grid(columns, rows, dx=spacing, dy=spacing)
sizes = [lerp(spacing - web, smallest, min(1, length(p - attractor) / reach)) for p in centers]

panel = box(x=width, y=depth, z=thickness)
  |> drill(d=sizes, at=centers)
  |> style(color="#c98a5b")

open_area = sum([pi * d**2 / 4 for d in sizes])
expect count(panel, holes(through=true)) == columns * rows
expect volume(panel) ~= (width * depth - open_area) * thickness within 0.001pct
output panel
output open_fraction = open_area / (width * depth)
