output bar = box(x=90, y=20, z=8) |> fillet(edges(length=90, count=4), r=2)
