plan "Flowing pavilion"
units m

param length: Length = 24m in 16m..40m
param span: Length = 11m in 8m..16m
param rise: Length = 5m in 4m..7m
param ripple: Length = 0.8m in 0m..1m  "How far the arches stray"
param rib_count: Int = 17 in 5..31
param seed: Int = 3 in 0..99

rib_d = 0.22m

fn stray(i: Int, k: Int) -> Length {
  return ripple * (2 * random(100 * seed + 10 * i + k) - 1)
}

# An arch across the pavilion, with its feet on the ground.
fn arch(i: Int, x: Length) -> Curve {
  sway = 1.2m * sin(i * 80deg)
  return spline([
    (x, sway - span / 2 + stray(i, 0), 0),
    (x, sway - span / 3, 0.7 * rise + stray(i, 1)),
    (x, sway, rise + stray(i, 2)),
    (x, sway + span / 3, 0.7 * rise + stray(i, 3)),
    (x, sway + span / 2 + stray(i, 4), 0),
  ])
}

arches = [arch(i, x) for i, x in enumerate(linspace(0m, length, 5))]
canopy = loft(arches) |> style(color="#f1e9d8", layer="Canopy")

stations = linspace(0.2m, length - 0.2m, rib_count)
rib_lines = concat([section(canopy, x=x) for x in stations])
ribs = pipe(rib_lines, d=rib_d) |> style(color="#a8672f", layer="Ribs")

expect all([distance(canopy, point_at(each, 0.4)) ~= 0 for each in arches]), "the canopy misses an arch"
expect len(ribs) == rib_count
expect all([bounds(each).min.z ~= 0 for each in rib_lines]), "a rib doesn't reach the ground"
expect volume(ribs) ~= pi * (rib_d / 2)**2 * length(rib_lines)
expect distance(canopy, line((0, 0, 0), (length, 0, 0))) >= 2.4m, "the aisle needs headroom"
output canopy
output ribs
