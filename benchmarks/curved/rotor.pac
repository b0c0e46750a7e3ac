# A bored hub with n twisted blades.
param n: Int = 17

fn profile(k: Int) -> Surface {
  return place(ellipse(u=3 - k * 0.4, v=22 - k * 2) |> rotate((15 + k * 12) * 1deg), x=36 + k * 16)
}

blade = loft([profile(k) for k in range(4)]) |> rotate(5deg)
output part = cylinder(d=80, z=-15..15) + around(blade, n) - cylinder(d=20, z=-15..15)
