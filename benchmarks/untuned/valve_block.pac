# A block with two long galleries, and n stations of ports that are drilled into them from above and from the sides.
param n: Int = 16
long = 20mm + n * 30
galleries = [cylinder(d=14, x=0..long, at=(y, 25)) for y in [-15mm, 15mm]]
uprights = [cylinder(d=8, z=25..60, at=(20 + i * 30, y)) for i in range(n) for y in [-15mm, 15mm]]
sideways = [cylinder(d=10, y=reach, at=(32 + i * 30, 26)) for i in range(n) for reach in [-40..-15, 15..40]]
output part = box(x=0..long, y=70, z=50) - galleries - uprights - sideways
