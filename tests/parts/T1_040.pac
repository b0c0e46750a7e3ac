output coin = cylinder(d=38, z=3) |> fillet(edges(), r=0.5)
