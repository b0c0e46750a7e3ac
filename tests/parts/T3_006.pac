profile = polygon([(0, 0), (25, 0), (25, 5), (28, 25), (22, 45), (10, 55), (10, 65), (0, 65)])
output vase = revolve(profile) |> shell(wall=2, open=faces(side=Z))
