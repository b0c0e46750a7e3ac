plan "Office tower"
units m

param floors: Int = 24 in 8..40
param storey: Length = 3.8m in 3.2m..4.5m
param twist: Angle = 1.5deg in 0deg..3deg  "How far each floor turns from the one below"
param taper: Number = 0.25 in 0..0.35  "How much narrower the top floor is"

core_plan = rect(u=10, v=10)

fn plate(level: Int) -> Sketch {
  width = 34m * (1 - taper * level / (floors - 1))
  return fillet(rect(u=width, v=width), r=6) |> rotate(twist * level)
}

fn use_of(level: Int) -> Text {
  return "Retail" if level < 2 else "Offices" if level < 0.75 * floors else "Flats"
}

fn tint(level: Int) -> Text {
  return "#e0a458" if use_of(level) == "Retail" else "#6f9fc4" if use_of(level) == "Offices" else "#8fbf9f"
}

output slabs = [
  extrude(plate(level) - core_plan, z=level * storey .. level * storey + 0.4)
    |> style(layer="Slabs", color="#e8e4dc", material="concrete")
  for level in range(floors)
]
output spaces = [
  extrude(offset(plate(level), by=-0.8) - core_plan, z=level * storey + 0.4 .. (level + 1) * storey)
    |> style(layer="Spaces", color=tint(level), data={level: level, use_class: use_of(level)})
  for level in range(floors)
]
output core = extrude(core_plan, z=floors * storey + 3) |> style(layer="Core", color="#b5b0a6")

# Areas are measured on the model, so the schedule can't drift from it.
output schedule = [
  {
    level: level,
    use_class: attribute(space, "use_class"),
    gross: area(plate(level)),
    net: volume(space) / size(space).z,
  }
  for level, space in enumerate(spaces)
]
output totals = [
  {
    use_class: rows[0].use_class,
    floors: len(rows),
    gross: sum([row.gross for row in rows]),
    net: sum([row.net for row in rows]),
  }
  for rows in group(schedule, by=[row.use_class for row in schedule])
]
output slab_mass = mass(slabs)

expect schedule[0].gross ~= 34m * 34m - (4 - pi) * 6m * 6m
expect all([row.net / row.gross > 0.6 for row in schedule]), "the core takes too much of a floor"
