plan "Spiral stair"

param height: Length = 3m in 2.4m..4m  "Floor to floor"
param radius: Length = 900mm in 750mm..1200mm
param steps: Int = 16 in 12..24
param going: Angle = 24deg in 22deg..27deg  "The turn from one tread to the next"

rise = height / steps
require 150mm <= rise <= 220mm, "a step must rise by 150mm to 220mm"

post_r = 70mm
tread_t = 40mm
rail_d = 42mm
rail_r = radius - 40mm
guard = 900mm

# Copies that each stand one step higher and further round.
fn climbing(shape: Solid) -> [Solid] {
  return [shape |> rotate(i * going) |> move(z=i * rise) for i in range(steps)]
}

post = cylinder(r=post_r, z=0 .. height + guard) + cylinder(d=400, z=0..15)
  |> style(color="#566574")

# Each tread reaches a little under the next.
sector = going + 4deg
tread = revolve(rect(u=post_r..radius, v=rise - tread_t .. rise), angle=sector) |> rotate(-sector / 2)
treads = climbing(tread) |> style(color="#c8955a")

course = helix(
  r=rail_r,
  pitch=rise * (1turn / going),
  turns=steps * going / 1turn,
  start=-going / 2,
  at=(0, 0, rise / 2 + guard),
)
handrail = pipe(course, d=rail_d)
balusters = climbing(cylinder(d=18, z=rise .. rise + guard, at=(rail_r, 0)))
railing = handrail + balusters
  |> style(color="#566574")

expect bounds(treads).max.z ~= height
expect volume(treads) ~= steps * sector / 1turn * pi * (radius**2 - post_r**2) * tread_t
expect volume(handrail) ~= pi * (rail_d / 2)**2 * length((rail_r * (steps * going / 1rad), height))
expect rise * floor(1turn / going) - tread_t >= 1.9m, "there is too little headroom under the next turn"
output post
output treads
output railing
