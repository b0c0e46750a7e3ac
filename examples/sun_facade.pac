plan "Sun facade"
units m

param columns: Int = 40 in 8..50
param rows: Int = 25 in 8..30
param latitude: Angle = 48deg in 35deg..52deg
param neighbour_height: Length = 26m in 20m..28m

width = 40m
height = 24m
street = 8m
equinox = 80

# The wall faces south, which is -Y. The neighbour stands across the street, at its west end.
wall = extrude(line((0, 0), (width, 0)), by=(0, 0, height))
block = box(x=0..width, y=0.3..12, z=0..height) |> style(color="#22384d", layer="Context")
neighbour = box(x=-4..14, y=-street - 7 .. -street, z=0..neighbour_height) |> style(color="#b8bcc266", layer="Context")

cells = panels(wall, columns, rows)
hours = sun_hours(cells, latitude=latitude, day=equinox, shade=neighbour)

fn exposure(sun: Number) -> Number {
  return clamp(remap(sun, 4..12, 0..1), 0, 1)
}

# The more sun a panel gets, the smaller its opening.
fn opening(sun: Number) -> Number {
  return lerp(0.85, 0.3, exposure(sun))
}

fn panel(i: Int, sun: Number) -> Solid {
  u = width / columns
  v = height / rows
  frame = rect(u=u, v=v) - rect(u=u * opening(sun), v=v * opening(sun))
  return extrude(frame, y=0..0.3, at=((i % columns + 0.5) * u, (i // columns + 0.5) * v))
    |> style(color=gradient(exposure(sun), label="Hours of sun"), layer="Facade")
}

facade = [panel(i, sun) for i, sun in enumerate(hours)]

# At the equinox the sun stays in one plane, so the top of the shadow runs level across the wall.
shadow_top = neighbour_height - street / tan(latitude)
first_clear = columns * ceil(shadow_top / height * rows)
expect all([sun ~= 12 within 0.3 for sun in hours[first_clear:]]), "above the shadow, the sun shines all day"
expect hours[0] < 9, "the neighbour shades the bottom west corner"
expect volume(facade) ~= 0.3m * width * height * sum([1 - opening(sun)**2 for sun in hours]) / len(cells)
output facade
output block
output neighbour
