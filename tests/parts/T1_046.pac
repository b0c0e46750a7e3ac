output cube = box(x=20, y=20, z=20) |> fillet(edges(), r=3)
