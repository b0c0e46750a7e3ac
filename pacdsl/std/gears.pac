# Involute spur gears, as cut by the standard rack: addendum 1 module, dedendum 1.25, rounded tip.
# The rack also shapes the root, so a gear with few teeth is undercut just as a hobbed one is.

fn _involute(angle: Angle) -> Angle {
  return tan(angle) * 1rad - angle
}

# The angle from the middle of a gap to its involute flank, at radius `r`.
fn _flank(r: Length, base_r: Length, at_base: Angle) -> Angle {
  return at_base + _involute(acos(min(1, base_r / r)))
}

# What the rack's rounded tip cuts where its normal is at `lean` to the radius, in a gap centred on +u.
# The round's centre is `deep` inside the pitch circle and `aside` from the middle of the rack's tooth.
fn _root(lean: Angle, pitch_r: Length, tip_r: Length, deep: Length, aside: Length) -> Point2 {
  along = deep * tan(lean)
  u = pitch_r - deep - tip_r * cos(lean)
  v = along + tip_r * sin(lean)
  return polar(length((u, v)), atan2(v, u) - (along - aside) / pitch_r * 1rad)
}

fn _turned(p: Point2, side: Int, angle: Angle) -> Point2 {
  return polar(length(p), angle + side * atan2(p.y, p.x))
}

fn _through(points: [Point2]) -> Segment {
  return spline_to(points[-1], through=points[1:-1])
}

# One gap, centred on `angle`, and the tip of the tooth after it. `root` and `flank` run outward.
fn _period(root: [Point2], flank: [Point2], angle: Angle, step: Angle) -> [Segment] {
  return [
    _through([_turned(p, -1, angle) for p in reverse(flank)]),
    _through([_turned(p, -1, angle) for p in reverse(root)]),
    arc_to(_turned(root[0], 1, angle), center=(0, 0)),
    _through([_turned(p, 1, angle) for p in root]),
    _through([_turned(p, 1, angle) for p in flank]),
    arc_to(_turned(flank[-1], -1, angle + step), center=(0, 0)),
  ]
}

# The outline of an involute spur gear, with a tooth on +u. Two gears with this `backlash` have that much play.
fn gear_outline(module: Length, teeth: Int, pressure_angle: Angle = 20deg, backlash: Length = 0) -> Sketch {
  require module > 0, "a gear's module must be positive"
  require teeth >= 6, "a gear needs at least 6 teeth"
  require 14deg <= pressure_angle <= 30deg, "a gear's pressure angle must be from 14deg to 30deg"
  require 0 <= backlash <= module / 2, "a gear's backlash must be from 0 to half its module"

  step = 360deg / teeth
  pitch_r = module * teeth / 2
  base_r = pitch_r * cos(pressure_angle)
  outer_r = pitch_r + module
  half_gap = (pi * module + backlash) / 4
  at_base = half_gap / pitch_r * 1rad - _involute(pressure_angle)
  land = (step - 2 * _flank(outer_r, base_r, at_base)) / 1rad * outer_r
  require land >= module / 20, "the teeth come to a point: use more teeth, or less pressure angle or backlash"

  # The largest round that leaves the rack straight for a whole module, and some flat at its tip.
  flat = pi * module / 4 - 1.25 * module * tan(pressure_angle)
  tip_r = min(module / 4, 0.9 * flat * cos(pressure_angle)) / (1 - sin(pressure_angle))
  deep = 1.25 * module - tip_r
  aside = half_gap - deep * tan(pressure_angle) - tip_r / cos(pressure_angle)

  # The root runs into the involute at a tangent, unless it undercuts it: then it ends where they cross.
  undercut = deep + tip_r * sin(pressure_angle) > pitch_r * sin(pressure_angle)**2
  leans = linspace(40deg, 90deg - pressure_angle, 200 if undercut else 2)
  cuts = [_root(lean, pitch_r, tip_r, deep, aside) for lean in leans]
  inside = [length(p) < base_r or atan2(p.y, p.x) > _flank(length(p), base_r, at_base) for p in cuts]
  last = max([lean for lean, cut in zip(leans, inside) if cut]) if undercut else leans[-1]
  form_r = max(base_r, length(_root(last, pitch_r, tip_r, deep, aside)))

  unwound = linspace(sqrt(max(0, form_r**2 - base_r**2)), sqrt(outer_r**2 - base_r**2), 12)
  flank = [polar(r, _flank(r, base_r, at_base)) for r in [length((base_r, s)) for s in unwound]]
  root = [_root(last * sin(i * 9deg), pitch_r, tip_r, deep, aside) for i in range(10)] + [flank[0]]
  start: [Segment] = [_turned(flank[-1], -1, step / 2)]
  return polygon(start + concat([_period(root, flank, (i + 0.5) * step, step) for i in range(teeth)]))
}

# An involute spur gear on z 0..thickness, with a tooth on +X. Its outside diameter is module * (teeth + 2).
fn spur_gear(
  module: Length,
  teeth: Int,
  thickness: Length,
  pressure_angle: Angle = 20deg,
  backlash: Length = 0,
  bore: Length = 0,
) -> Solid {
  blank = gear_outline(module, teeth, pressure_angle, backlash)
  require thickness > 0, "a gear's thickness must be positive"
  require bore == 0 or 0 < bore < module * (teeth - 2.5), "a gear's bore must be from 0 to less than its root diameter"
  return extrude(blank - circle(d=bore) if bore > 0 else blank, z=thickness)
}

# How far apart the axes of two meshing gears are.
fn center_distance(module: Length, teeth: Int, mate_teeth: Int) -> Length {
  return module * (teeth + mate_teeth) / 2
}

# How far to rotate a mate, before moving it out along `toward`, to mesh with a gear rotated by `turn`.
fn mesh_turn(teeth: Int, mate_teeth: Int, turn: Angle = 0deg, toward: Angle = 0deg) -> Angle {
  return toward + 180deg + (180deg - (turn - toward) * teeth) / mate_teeth
}
