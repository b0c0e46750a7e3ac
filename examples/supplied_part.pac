# A part from a STEP file, with its bore resized, a fillet removed and one end moved.
plan "Supplied part"

param bore: Length = 15mm in 10mm..20mm
param longer: Length = 10mm in 1mm..30mm

supplied = load("supplied_part/mount.step")
root = faces(kind="torus", z=8..11)

output mount = supplied
  |> push(holes(d=12), by=(12 - bore) / 2)
  |> remove(root)
  |> push(faces(side=X), by=longer)

expect count(mount, holes(d=bore, depth=22)) == 1, "the bore has another size"
expect count(mount, edges(convex=false, d=26)) == 1, "the boss still has its fillet"
expect size(mount) ~= size(supplied) + (longer, 0, 0), "the end has not moved"
expect count(mount, faces(d=12, z=0..7)) == 4, "a corner has lost its radius"
expect count(mount, faces()) == count(supplied, faces()) - 1
