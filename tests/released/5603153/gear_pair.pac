plan "Gear pair"
use "std/gears"

param module: Length = 2mm in 1mm..4mm
param pinion_teeth: Int = 13 in 10..24
param wheel_teeth: Int = 34 in 28..60
param backlash: Length = 0.1mm in 0.02mm..0.3mm  "Play along the pitch circle"
param turn: Angle = 0deg in 0deg..360deg  "Turns the pinion, and the wheel follows"

width = 5 * module
shaft = 3 * module
apart = center_distance(module, pinion_teeth, wheel_teeth)
wheel_d = module * wheel_teeth

fn gear(teeth: Int) -> Solid {
  return spur_gear(module, teeth, width, backlash=backlash)
    + cylinder(d=2 * shaft, z=0 .. 1.6 * width)
    |> drill(d=shaft)
}

pinion = gear(pinion_teeth)
  |> rotate(turn)
  |> style(color="#d9a441")

wheel = gear(wheel_teeth)
  |> drill(d=0.2 * wheel_d, at=ring(6, d=0.55 * wheel_d))
  |> rotate(mesh_turn(pinion_teeth, wheel_teeth, turn))
  |> move(x=apart)
  |> style(color="#8fa3b8")

expect overlap(pinion, wheel) ~= 0, "the teeth clash"
# Half the play lies on each side of a tooth, measured along the line of action.
expect distance(pinion, wheel) ~= backlash / 2 * cos(20deg) within 0.002mm, "the teeth don't mesh"
output pinion
output wheel
