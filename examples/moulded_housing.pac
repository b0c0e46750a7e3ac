# An injection-moulded housing and its lid, which snaps on. The mould parts at the rim.
plan "Moulded housing"

param width: Length = 80mm in 60mm..140mm
param depth: Length = 50mm in 40mm..90mm
param height: Length = 25mm in 20mm..40mm
param slope: Angle = 1.5deg in 1deg..3deg
param lift: Length = 30mm in 0mm..60mm  "Raises the lid, to show the inside"

wall = 2mm
rim = (0, 0, height)

# The tub narrows downward, and its fillets follow the draft.
tub = box(x=width, y=depth, z=height)
  |> fillet(edges(along=Z), r=7)
  |> fillet(faces(side=-Z), r=3)
  |> draft(angle=slope, pull=-Z, at=rim)
  |> shell(wall=wall, open=faces(side=Z))

# What stands on the floor narrows upward, and the holes in the bosses widen.
screws = [(x * (width / 2 - 14), y * (depth / 2 - 12)) for x in [-1, 1] for y in [-1, 1]]
bosses = extrude(circle(d=8, at=screws) - circle(d=2.5, at=screws), z=1..12)
ribs = box(x=1.4, y=depth - 4, z=1..6, at=[(-8, 0), (8, 0)])
fittings = union([bosses, union(ribs)]) |> draft(angle=slope, at=(0, 0, wall))
moulding = tub + fittings

# Each hook's barb is formed through a slot in the lid, so the lid needs no side action.
arm = width / 2 - wall - 0.6
barb = polygon([(-1.5, 0), (-1.5, -10), (0, -10), (1.6, -6), (0, -6), (0, 0)])
hooks = around(extrude(barb, y=-4..4) |> move(x=arm, z=height), 2)
slots = around(box(x=arm .. arm + 1.7, y=8.4, z=height .. height + wall), 2)
cover = extrude(rect(u=width, v=depth, round=7), z=height .. height + wall) |> draft(angle=slope, at=rim)
windows = box(x=width + 2, y=9, z=height - 10.5 .. height - 5.8)

output housing = style(moulding - windows, color="steelblue", material="abs")
closed = cover - slots + hooks
output lid = style(move(closed, z=lift), color="#d9d9d980", material="abs")

expect min_draft(moulding) ~= slope, "a face of the housing lacks draft"
expect min_draft(lid) >= 0deg, "the lid has an undercut"
expect overlap(housing, closed) ~= 0, "the lid doesn't close"
expect overlap(housing, move(closed, z=1)) > 1mm3, "the hooks don't catch"
