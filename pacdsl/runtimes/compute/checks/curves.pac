plan "Curves"

corner = join([line((0, 0, 0), (10, 0, 0)), line((10, 10, 0), (10, 0, 0))])

output coil = helix(d=10, pitch=4, turns=2.5)
output left_coil = helix(d=10, pitch=4, turns=1.25, left=true)
output longer = extend(trim(corner, 0.25..0.75), by=2)
output wave = spline([(0, 0, 0), (5, 3, 0), (10, 0, 2), (15, 3, 0)])
output margin = offset(sketch(path([(0, 0, 0), (20, 0, 0), (0, 15, 0)], closed=true)), by=1)

expect length(longer) ~= 14
expect point_at(left_coil, 1) ~= (0, -5, 5)
expect area(margin) ~= 210 + pi
