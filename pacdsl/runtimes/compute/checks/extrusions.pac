plan "Extrusions and revolutions"

frame = rect(u=20, v=20) - circle(d=8)

output straight = extrude(fillet(frame, r=3), z=-6)
output pentagon = extrude(ngon(5, d=25), z=4)
output narrowing = extrude(frame, z=6, taper=10deg)
output widening = extrude(rect(u=20, v=10), z=-6, taper=-10deg)
output twisted = extrude(rect(u=8, v=4), z=20, twist=45deg)
output leaning = extrude(place(ellipse(u=12, v=6), z=0), by=(3, 0, 8))
output ring = revolve(circle(d=4, at=(10, 0)), angle=270deg)
output wedge = revolve(rect(u=0..9, v=6) - circle(d=2, at=(5, 0)), angle=-100deg)
output egg = revolve(ellipse(u=10, v=20) & rect(u=0..9, v=30))

expect volume(straight) ~= 6 * (364 + 9 * pi - 16 * pi)
expect size(narrowing) ~= (20, 20, 6)
expect size(widening).x ~= 20 + 12 * tan(10deg)
