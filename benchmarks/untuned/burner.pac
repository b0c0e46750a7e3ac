# A hollow conical cap with four rings of n flame ports, which point upward and outward.
param n: Int = 36
port = cylinder(d=2.6, x=-9..9) |> rotate(-25deg, axis=Y)
rings = [around(move(port, x=55 - i * 4, z=6 + i * 8) |> rotate(i * 5deg), n) for i in range(4)]
output part = cone(d1=120, d2=80, z=40) - cone(d1=112, d2=76, z=36) - concat(rings)
