plan "Fillets and chamfers"

block = box(x=30, y=20, z=0..10)
boss = cylinder(d=10, z=10..18)

output upright = fillet(block, edges(along=Z), r=4)
output bevelled = chamfer(block, edges(side=Z, along=X), size=2)
output root = (block + boss) |> fillet(edges(on=[block, boss]), r=2)

expect volume(upright) ~= 6000 - 160 * (4 - pi)
expect volume(bevelled) ~= 6000 - 120
expect count(root, faces(kind="torus")) == 1
