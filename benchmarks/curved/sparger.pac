# A ring of tube with two rows of n holes in its top.
param n: Int = 48
tube = torus(ring_d=240, tube_d=24) - torus(ring_d=240, tube_d=20)
output part = tube - cylinder(d=3, z=0..20, at=concat(ring(n, d=232, start=1deg), ring(n, d=248, start=3deg)))
