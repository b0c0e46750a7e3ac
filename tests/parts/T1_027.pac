output block = box(x=70, y=40, z=25) |> fillet(edges(), r=5)
