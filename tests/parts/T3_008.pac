# The keyway starts inside the bore. In the reference it only touches the bore, which leaves two knife edges.
use "star"
output shaft = cylinder(d=15, z=55) + cylinder(d=20, z=20..35) + extrude(star(20, 22, 18), z=20..35)
  |> drill(d=8)
  - box(x=0..7, y=3, z=20..35)
