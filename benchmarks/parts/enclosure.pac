param size: Length = 25
output part = box(x=80, y=50, z=size)
  |> fillet(edges(along=Z), r=8)
  |> shell(wall=2, open=faces(side=Z))
  |> drill(d=3.2, at=grid(2, 2, dx=64, dy=34))
