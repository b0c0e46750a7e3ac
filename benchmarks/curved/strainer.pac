# A hemispherical bowl with n rings of upright holes, six more in each ring.
param n: Int = 6
bowl = revolve((circle(r=80) - circle(r=78.5)) & rect(u=0..90, v=-90..0))
output part = bowl - concat([around(cylinder(d=4, z=-90..-10, at=(i * 9, 0)), 6 * i) for i in range(1, n + 1)])
