output tube = box(x=80, y=30, z=centered(40)) |> shell(wall=2, open=faces(side=X) + faces(side=-X))
