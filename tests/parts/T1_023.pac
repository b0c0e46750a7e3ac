output block = box(x=50, y=25, z=15) |> fillet(edges(along=Z, count=4), r=3)
