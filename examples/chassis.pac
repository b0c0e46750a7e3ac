plan "Sheet-metal chassis"

param length: Length = 180mm in 150mm..300mm
param width: Length = 120mm in 100mm..200mm
param height: Length = 50mm in 45mm..80mm
param sheet: Length = 1.5mm in 0.8mm..2mm  "Thickness"
param radius: Length = 2mm in 1mm..3mm  "Inside every bend"
param k: Number = 0.44 in 0.3..0.5  "Where the sheet keeps its length, from the inside"

# The sizes are overall, so the floor is smaller by a bend on each side.
setback = radius + sheet
floor = box(x=length - 2 * setback, y=width - 2 * setback, z=sheet)
lip = 14mm

bent = floor
  |> flange(faces(side=Z), outside=height, r=radius)
  |> flange(
    edges(z=height, y=width / 2 - sheet) + edges(z=height, y=sheet - width / 2),
    outside=lip,
    r=radius,
    width=length - 40,
  )
  |> flange(edges(z=height, side=X) + edges(z=height, x=-length / 2), length=lip, r=radius, width=30)

vents = [slot(from=(x, 14), to=(x, height - 12), d=4) for x in linspace(-48mm, 48mm, 13)]
chassis = bent
  |> drill(screw="M3", at=grid(2, 2, dx=length - 60, dy=width - 14), depth=sheet)
  |> drill(d=5, at=grid(2, 1, dx=length + lip + 2 * radius, dy=0))
  |> drill(screw="M4", at=grid(2, 2, dx=length - 50, dy=width - 50))
  - extrude(union(vents), y=-width..width)
  - cylinder(d=22, x=0..length, at=(0, height / 2))
  |> style(material="aluminium", color="#8497aa")

flat = unfold(chassis, k=k)
bend = (radius + k * sheet) * pi / 2
wall = height - setback + bend

expect size(chassis) ~= (length + 2 * (radius + lip), width, height + setback)
expect size(flat.blank).x ~= size(floor).x + 2 * (wall + bend + lip)
expect size(flat.blank).y ~= size(floor).y + 2 * (wall + bend + lip - setback)
expect area(unfold(chassis, k=0.5).blank) * sheet ~= volume(chassis), "the blank has lost or gained material"
expect count(flat.blank, edges(d=3.4)) == 4 and count(flat.blank, edges(d=22)) == 1
expect not contains(flat.blank, (size(floor).x / 2 + wall - height / 2, 0mm)), "the cable hole has moved"
expect [len([b for b in flat.bends if attribute(b, "direction") == way]) for way in ["up", "down"]] == [6, 2]
output part = move(chassis, y=size(flat.blank).y / 2 + width / 2 + 20)
output blank = style(flat.blank, color="#e9a23b")
output bends = flat.bends
