#= {"or_error": true, "seconds": 15}
# Crashes the kernel, and no rescue is tried.
b = cylinder(d=46,z=20)
  |> drill(d=5,at=(5.8,10.0),toward=X)
  |> drill(d=12,at=(1.6,9.3))
  + cylinder(d=8,x=0..36,at=(4.2,10.0))
output p = fillet(b,edges(convex=false),r=0.4)
