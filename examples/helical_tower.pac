plan "Helical tower"
units m

param radius: Length = 15m in 12m..20m
param floors: Int = 22 in 12..40  "Above the podium"
param ribbons: Int = 5 in 3..8
param twist: Angle = 180deg in 90deg..270deg  "How far each ribbon winds round"
param step_out: Length = 1.2m in 0.8m..3m  "How far the ribbons stand out from the glass"

storey = 3.8m
deck = 3 * storey
roof = deck + floors * storey
top = roof + 3 * storey
core_plan = rect(u=9, v=9, round=1.5)

block = rect(u=4.4 * radius, v=3 * radius, round=8, at=(0.6 * radius, 0))
output podium = concat(
  repeat(extrude(block - core_plan, z=-0.8..0), 4, by=(0, 0, storey)) |> style(color="#e8e4dc"),
  repeat(extrude(offset(block, by=-1.5) - core_plan, z=storey - 0.8), 3, by=(0, 0, storey)) |> style(color="#6f9fc4"),
)
  |> style(layer="Podium")
output core = extrude(core_plan, z=-0.8 .. roof + 2 * storey) |> style(color="#b5b0a6", layer="Core")

plate = circle(r=radius + 0.4) - core_plan
output slabs = repeat(extrude(plate, z=deck + storey - 0.6 .. deck + storey), floors, by=(0, 0, storey))
  |> style(color="#e8e4dc", layer="Slabs")

# Helices divide the skin into strips. Every third one stands out from the glass, as a ribbon that shades it.
skin = extrude(outline(circle(r=radius)) |> move(z=deck), by=(0, 0, top - deck))
turns = twist / 1turn
spirals = helix(r=radius, pitch=(top - deck) / turns, turns=turns, at=(0, 0, deck)) |> around(3 * ribbons)
parts = split(skin, by=spirals)
strips = sort(parts, by=[atan2(centroid(part).y, centroid(part).x) for part in parts])

output glass = (skin & cylinder(r=2 * radius, z=deck..roof)) |> style(color="#5b87a8", layer="Glass")
output screens = [offset(strip, by=step_out) for strip in strips[0::3]] |> style(color="#d9a066", layer="Screens")

# The ribbons run on past the roof, and a ring ties them together.
output crown = cylinder(r=radius + step_out + 0.3, z=top .. top + 1)
  - cylinder(r=radius - 0.6, z=top .. top + 1)
  |> style(color="#e8e4dc", layer="Crown")

output floor_area = floors * area(plate)

expect len(strips) == 3 * ribbons
expect all([area(strip) ~= area(skin) / len(strips) for strip in strips]), "the strips are uneven"
expect area(screens) ~= 2 / 3 * pi * (radius + step_out) * (top - deck), "a third of the skin moves outward"
expect distance(screens[0], screens[1]) > 1m, "two ribbons run together"
expect bounds(slabs).max.z ~= bounds(glass).max.z, "the glass doesn't stop at the roof"
expect overlap(slabs, core) ~= 0, "the slabs run through the core"
