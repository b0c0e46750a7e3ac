plan "Gearbox"
use "std/bearings"
use "std/fasteners"
use "std/gears"

param wheel_teeth: Int = 40 in 30..56
param turn: Angle = 0deg in 0deg..360deg  "Turns the input shaft"
param lift: Length = 0mm in 0mm..60mm  "Takes the cover off"

module = 1.5mm
pinion_teeth = 16
apart = center_distance(module, pinion_teeth, wheel_teeth)
case = build("gearbox/housing.pac", apart=apart, reach=module * wheel_teeth / 2 + 5, bearing_code="608")

# The case's own holes say where the bearings and the screws go.
seats = concat(hole_table(case.housing, holes(d=22)), hole_table(case.cover, holes(d=22)))
bearings = [orient(bearing("608"), to=plane(at=seat.at, normal=-seat.axis)) for seat in seats]
screws = [
  orient(cap_screw("M5", 16), to=plane(at=hole.at, normal=hole.axis))
  for hole in hole_table(case.cover, holes(d=5.5))
]

fn geared_shaft(name: Text, teeth: Int) -> [Solid] {
  shaft = build("gearbox/shaft.pac", d=8).shaft
  gear = build("gearbox/gear.pac", module=module, teeth=teeth, bore=8).gear
  return assembly(name, [shaft, move(gear, z=9) |> style(name="gear " + str(teeth) + "T")]) |> move(z=3)
}

driving = geared_shaft("input", pinion_teeth)
driven = geared_shaft("output", wheel_teeth)

fn turned(angle: Angle, raised: Length = 0) -> [Solid] {
  follower = driven |> rotate(mesh_turn(pinion_teeth, wheel_teeth, angle)) |> move(x=apart)
  fixed = concat([case.housing, move(case.cover, z=raised)], bearings, move(screws, z=1.5 * raised))
  return assembly("gearbox", concat(fixed, rotate(driving, angle), follower))
}

output gearbox = turned(turn, lift)
output parts_list = bom(gearbox)
output weight = mass(gearbox)

expect all([overlap(turned(angle)) ~= 0 for angle in range(0deg, 360deg, 60deg)]), "parts clash as it turns"
expect [row.count for row in parts_list] == [1, 1, 4, 4, 2, 1, 1]
