plan "Booleans"

block = box(x=30, y=20, z=0..10)
post = cylinder(d=8, z=5..20)

output crossing = block + post
output stacked = block + box(x=10, y=10, z=10..14)
output notched = block - post - box(x=10..20, y=30, z=6..12)
output rounded_off = block & sphere(d=32)
output halves = pieces(block - box(x=2, y=30, z=-1..11))
output apart = pieces(block + move(post, x=40))
output cavity = block - sphere(d=4, at=(0, 0, 5))
output mirrored = scale(mirror(crossing, x=3), 2) - box(x=100, y=100, z=30..50)

expect volume(crossing) ~= 6000 + 160 * pi
expect volume(notched) ~= 5600 - 80 * pi
expect volume(mirrored) ~= 8 * (6000 + 80 * pi)
expect count(stacked, faces()) == 11
