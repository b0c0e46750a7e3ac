plan "Enclosure"

param length: Length = 110mm in 90mm..160mm
param width: Length = 70mm in 60mm..100mm
param height: Length = 32mm in 26mm..50mm
param wall: Length = 2.4mm in 1.6mm..3mm
param fit: Length = 0.2mm in 0.1mm..0.5mm  "Gap around the lid's lip"
param label: Text = "SENSOR"
param lift: Length = 35mm in 0mm..60mm  "Raises the lid, to show the inside"

footprint = rect(u=length, v=width, round=8)
screws = grid(2, 2, dx=length - 12, dy=width - 12)
board = grid(2, 2, dx=length - 40, dy=width - 30)
vents = [slot(from=(x, 10), to=(x, height - 9), d=2.5) for x in linspace(-24mm, 24mm, 9)]

base = extrude(footprint, z=0..height)
  |> shell(wall=wall, open=faces(side=Z))
  + cylinder(d=9.6, z=wall..height, at=screws)
  + cylinder(d=6, z=wall .. wall + 5, at=board)
  |> drill(d=2.5, at=screws, depth=12)
  |> drill(d=2.2, at=board, depth=5)
  - extrude(union(vents), y=-width..width)
  - extrude(rect(u=10, v=4.5, round=2), x=0..length, at=(0, wall + 9))
  |> style(color="#8497aa")

# The lip drops inside the walls, and stops short of the screw bosses.
lip = offset(footprint, by=-wall - fit) - offset(footprint, by=-2 * wall - fit) - circle(d=14, at=screws)
lettering = text(label, height=10)
top = height + wall

cover = extrude(footprint, z=height..top)
  |> chamfer(edges(side=Z), size=0.8)
  + extrude(lip, z=height - 3 .. height)
  + extrude(lettering, z=top .. top + 0.8)
  |> drill(d=3.4, at=screws, csink_d=6)
  |> style(color="#e9a23b")

expect size(base) ~= (length, width, height)
expect count(base, holes(d=2.5, depth=12)) == 4
expect count(cover, holes(d=3.4, through=true)) == 4
expect not contains(base, (0, (width - wall) / 2, height / 2)), "the vents are blocked"
expect area(find(cover, faces(side=Z))) ~= area(lettering), "the label stands proud of the lid"
expect size(lettering).x <= length - 10, "the label is too long for the lid"
expect overlap(base, cover) ~= 0, "the lid doesn't close"
output base
output lid = move(cover, z=lift)
