output puck = cylinder(d=20, z=20) |> fillet(edges(count=2), r=2)
