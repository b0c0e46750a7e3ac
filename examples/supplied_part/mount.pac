# The source of mount.step, which stands for a supplier's file: pacdsl run mount.pac -o mount.step
base = box(x=70, y=40, z=8) |> fillet(edges(along=Z), r=6) |> fillet(faces(side=Z), r=1)
boss = cylinder(d=26, z=8..22)

output mount = (base + boss)
  |> fillet(edges(convex=false), r=3)
  |> drill(d=12, at=(0, 0))
  |> drill(d=5, at=[(-26, 0), (26, 0)])

expect count(mount, holes()) == 3
