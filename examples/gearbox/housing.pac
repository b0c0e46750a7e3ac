plan "Gearbox housing"
use "std/bearings"

param apart: Length = 42mm in 30mm..70mm  "Between the two shafts"
param reach: Length = 35mm in 25mm..55mm  "From the output shaft to the walls"
param bearing_code: Text = "608" in ["608", "6000"]

seat = bearing_size(bearing_code)
floor = seat.width + 3
top = floor + 16
shafts = [(0, 0), (apart, 0)]

outside = fillet(rect(u=-28 .. apart + reach + 6, v=2 * reach + 12), r=8)
inside = fillet(rect(u=-22 .. apart + reach, v=2 * reach), r=20)
corners = [(x, y) for x in [-20, apart + reach - 2] for y in [2 - reach, reach - 2]]

output housing = extrude(outside, z=top) - extrude(inside, z=floor..top)
  |> drill(d=seat.outer_d, at=shafts, depth=seat.width, fit="H7")
  |> drill(thread="M5", at=corners, depth=16, thread_depth=13, tip=118deg)
  |> style(material="aluminium", color="#aeb8c4")

# The cover takes its outline and its screws from the housing, so the two always agree.
output cover = extrude(outside, z=top .. top + floor)
  |> drill(d=seat.bore_d + 2, at=shafts, toward=Z, cbore_d=seat.outer_d, cbore_depth=seat.width)
  |> drill(screw="M5", head="cap", at=corners)
  |> style(material="acrylic", color="#cfe6f54d")

expect count(housing, holes(thread="M5")) == 4
