output tray = box(x=80, y=50, z=25)
  |> fillet(edges(along=Z), r=8)
  |> shell(wall=2, open=faces(side=Z))
  |> drill(d=3.2, at=grid(2, 2, dx=64, dy=34))
