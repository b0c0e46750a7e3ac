output block = box(x=25, y=15, z=10) |> chamfer(edges(), size=1)
