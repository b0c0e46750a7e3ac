plan "Holes"

output plate = box(x=60, y=40, z=0..8)
  |> drill(d=4, at=grid(3, 2, dx=20, dy=24))
  |> drill(d=5, at=(-10, 0), cbore_d=9, cbore_depth=3)
  |> drill(d=5, at=(10, 0), csink_d=9)
  |> drill(d=3, at=(22, 0), depth=5)

expect count(plate, holes(d=4, through=true)) == 6
expect count(plate, holes(d=3, depth=5, through=false)) == 1
expect count(plate, faces(kind="cone")) == 1
