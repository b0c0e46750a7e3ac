# Metric screws, nuts and washers in steel, from M2 to M24. Shanks and bores are plain, at the nominal diameter.

fn _index(size: Text, sizes: [Text]) -> Int {
  found = [index for index, known in enumerate(sizes) if known == size]
  require len(found) == 1,
    "there is no size \"" + size + "\"; the sizes are M2, M2.5, M3, M4, M5, and M6 to M24 in steps of 2"
  return found[0]
}

fn _socket(flats: Length, depth: Length, top: Length) -> Solid {
  return extrude(ngon(6, flats=flats), z=top - depth .. top)
}

# The thread is kept with the screw, so that `overlap` can tell it from one of another pitch.
fn _screw(body: Solid, kind: Text, size: Text, length: Length) -> Solid {
  name = kind + " " + size + "x" + str(length / 1mm)
  return style(body, name=name, material="steel", color="#4a4f57", data={thread: size})
}

# ISO 4762, such as `cap_screw("M6", 20)`. The head stands on z=0, and the shank runs down.
fn cap_screw(size: Text, length: Length) -> Solid {
  rows: [{size: Text, d: Length, head_d: Length, socket: Length, socket_depth: Length}] = read("tables/cap_screws.csv")
  require length > 0, "a screw's length must be positive"
  row = rows[_index(size, [known.size for known in rows])]
  r = row.d / 2
  rim = row.head_d / 2
  body = revolve(polygon([(0, -length), (r, -length), (r, 0), (rim, 0), (rim, row.d), (0, row.d)]))
  return _screw(body - _socket(row.socket, row.socket_depth, row.d), "Cap screw", size, length)
}

# ISO 10642. The top of the head is at z=0, and `length` is overall.
fn countersunk_screw(size: Text, length: Length) -> Solid {
  rows: [{size: Text, d: Length, head_d: Length, socket: Length, socket_depth: Length}] = read(
    "tables/countersunk_screws.csv",
  )
  row = rows[_index(size, [known.size for known in rows])]
  r = row.d / 2
  head = row.head_d / 2 - r
  require length > max(head, row.socket_depth),
    "a countersunk screw's length is overall, so it must be more than its head's"
  body = revolve(polygon([(0, -length), (r, -length), (r, -head), (r + head, 0), (0, 0)]))
  return _screw(body - _socket(row.socket, row.socket_depth, 0), "Countersunk screw", size, length)
}

# ISO 4032, on z=0.
fn nut(size: Text) -> Solid {
  rows: [{size: Text, d: Length, flats: Length, nut_height: Length}] = read("tables/hexagons.csv")
  row = rows[_index(size, [known.size for known in rows])]
  return extrude(ngon(6, flats=row.flats) - circle(d=row.d), z=row.nut_height)
    |> style(name="Nut " + size, material="steel", color="#8d949c")
}

# ISO 7089, on z=0.
fn washer(size: Text) -> Solid {
  rows: [{size: Text, bore_d: Length, outer_d: Length, thickness: Length}] = read("tables/washers.csv")
  row = rows[_index(size, [known.size for known in rows])]
  return extrude(circle(d=row.outer_d) - circle(d=row.bore_d), z=row.thickness)
    |> style(name="Washer " + size, material="steel", color="#8d949c")
}
