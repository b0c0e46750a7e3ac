output pin = cylinder(d=8, z=40) |> chamfer(faces(kind="plane"), size=1)
