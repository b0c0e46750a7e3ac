plan "Helical tower"
units m

param radius: Length = 10m in 6m..20m
param height: Length = 100m in 40m..200m
param turns: Int = 5 in 2..12
param step_out: Length = 2m in 0.5m..4m  "How far every other strip stands out"

skin = extrude(outline(circle(r=radius)), by=(0, 0, height))
spiral = helix(r=radius, pitch=height / turns, turns=turns)
upright = line((radius, 0, 0), (radius, 0, height))

# From the ground up: a wedge, a whole strip between each two turns, and a wedge.
strips = split(skin, by=[spiral, upright])
inner = strips[0::2] |> style(color="#5b87a8", layer="Inner")
outer = [offset(strip, by=step_out) for strip in strips[1::2]] |> style(color="#e8c48a", layer="Outer")

strip_area = 2 * pi * radius * height / turns
expect len(strips) == turns + 1
expect area(strips[0]) ~= strip_area / 2
expect all([area(strip) ~= strip_area for strip in strips[1:-1]])
expect area(outer) ~= pi * (radius + step_out) * height, "half the skin moves outward"
expect size(outer).x ~= 2 * (radius + step_out)
output inner
output outer
