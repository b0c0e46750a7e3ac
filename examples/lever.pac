plan "Lever"

param reach: Length = 110mm in 80mm..140mm  "From the pivot to the pin"
param crank: Angle = 160deg in 150deg..180deg  "Between the arms"
param t: Length = 8mm in 6mm..12mm

pivot = (0, 0)
pin = (reach, 0)
clamp = polar(55, crank)
hub = circle(d=40, at=pivot)
eye = circle(d=20, at=pin)
pad = circle(d=26, at=clamp)

# Each flank is a hollow arc that touches the hub and one end.
belly = tangent_circle(hub, eye, r=3 * reach, near=(0.75 * reach, -3 * reach))
back = tangent_circle(hub, eye, r=3 * reach, near=(0.75 * reach, 3 * reach))
crook = tangent_circle(hub, pad, r=60, near=polar(80, crank - 60deg))
heel = tangent_circle(hub, pad, r=60, near=polar(80, crank + 60deg))

profile = polygon([
  via(pivot, d=40),
  via(belly.center, r=belly.r, cw=true),
  via(pin, d=20),
  via(back.center, r=back.r, cw=true),
  via(pivot, d=40),
  via(crook.center, r=crook.r, cw=true),
  via(clamp, d=26),
  via(heel.center, r=heel.r, cw=true),
])
window = hull([circle(d=14, at=(30, 0)), circle(d=8, at=(reach - 24, 0))])
adjuster = slot(from=polar(55, crank - 5deg), to=polar(55, crank + 5deg), center=pivot, d=6.6)

web = extrude(profile - window - adjuster, z=centered(t))
lever = web + extrude([hub, eye], z=centered(t + 6))
  |> drill(d=20, at=pivot)
  |> drill(d=8, at=pin)
  |> style(color="#b5562f")

expect count(web, edges(along=Z, convex=true) + edges(along=Z, convex=false)) == 0, "a corner"
expect count(extrude(profile, z=t), faces(kind="cylinder")) == 8, "the profile isn't eight arcs"
expect count(extrude(profile, z=t), faces(kind="plane")) == 2, "an arc doesn't reach its neighbour"
expect area(hub + eye + pad - profile) ~= 0, "a flank cuts into a boss"
expect distance(outline(window), outline(profile)) > 3, "the window leaves too thin a rail"
expect distance(adjuster, pivot) ~= 55 - 3.3, "the slot doesn't follow the swing"
expect bounds(lever).max.x ~= reach + 10
expect count(lever, holes(d=8, through=true)) == 1
output lever
