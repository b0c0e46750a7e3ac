# The keyway starts inside the bore. In the reference it only touches the bore, which leaves two knife edges.
use "star"
output gear = extrude(star(20, 24, 20), z=10) + cylinder(d=16, z=30)
  |> drill(d=10)
  - box(x=0..7.5, y=4, z=30)
  |> drill(d=4, at=(0, 20), toward=X)
