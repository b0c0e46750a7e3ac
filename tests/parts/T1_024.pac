output cube = box(x=30, y=30, z=30) |> chamfer(edges(), size=2)
