# A spherical cap with a square grid of upright jets, n to a side.
param n: Int = 11
dome = (sphere(d=300) - sphere(d=294)) & cylinder(d=400, z=115..160)
output part = dome |> drill(d=3, at=grid(n, n, dx=10, dy=10, at=(2, 3)))
