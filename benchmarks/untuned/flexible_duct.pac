# A tube with n half-round ribs, between two flanges with sixteen counterbored holes each.
param n: Int = 30
long = 30mm + n * 10
ribs = [torus(ring_d=100, tube_d=7, at=(0, 0, 20 + i * 10)) for i in range(n)]
flanges = [cylinder(d=160, z=10), cylinder(d=160, z=long - 10 .. long)]
bolt = cylinder(d=9, z=long) + cylinder(d=14, z=6 .. long - 6)
output part = cylinder(d=100, z=long) + ribs + flanges - cylinder(d=90, z=long) - around(move(bolt, x=68), 16)
