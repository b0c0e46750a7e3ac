#= {"volume": 29863.9, "tol": 0.00002}
# The fillet's border ends in spans 0.00000002 mm long, which made its volume hugely negative.
# By Steiner's formula the blank holds 29893.82, and the fillet takes 0.206 mm2 along 145.2 mm.
output part = extrude(ellipse(u=60.5, v=32), z=20, taper=1deg) |> fillet(edges(side=Z), r=1)
