output rod = cylinder(d=12, z=100) |> chamfer(edges(count=2), size=1)
