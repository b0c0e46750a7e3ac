# A bored grip with n round helical flutes.
param n: Int = 20
flute = extrude(circle(d=3, at=(16.5, 0)), z=-1..41, twist=63deg)
output part = cylinder(d=32, z=40) - cylinder(d=12, z=40) - around(flute, n)
