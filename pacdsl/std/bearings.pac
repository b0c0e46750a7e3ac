# Deep groove ball bearings of the 60, 62, 63, 68 and 69 series, and the small ones from 604 to 635.

# A ball bearing's sizes, by a code such as "608" or "6204-2RS".
fn bearing_size(code: Text) -> {bore_d: Length, outer_d: Length, width: Length} {
  rows: [{code: Text, bore_d: Length, outer_d: Length, width: Length}] = read("tables/bearings.csv")
  # Seals and shields don't change the outside of these bearings.
  endings = ["", "Z", "ZZ", "RS", "2RS", "-Z", "-ZZ", "-2Z", "-RS", "-2RS"]
  found = [row for row in rows for ending in endings if code == row.code + ending]
  require len(found) > 0,
    "there is no bearing \""
      + code
      + "\"; the codes are 604, 607 to 609, 623 to 629, 634, 635, 6000 to 6010, 6200 to 6212, 6300 to 6312, 6800 to 6806 and 6900 to 6908"
  return {bore_d: found[0].bore_d, outer_d: found[0].outer_d, width: found[0].width}
}

# That bearing as one ring on z=0. A real one fills two thirds of the ring with steel, so the density is that much less.
fn bearing(code: Text) -> Solid {
  size = bearing_size(code)
  return extrude(circle(d=size.outer_d) - circle(d=size.bore_d), z=size.width)
    |> style(name="Bearing " + code, material="steel", density=5.3g / 1cm3, color="#b9c0c8")
}
