# Right-handed ISO metric threads with the basic profile: 60deg flanks, and flats of 1/8 and 1/4 of the pitch.
# Every thread here is about Z and has a crest on +X at z=0, so any two of one size mate where they are made.
# `clearance` comes off a male thread's diameter and is added to a female one's. A `pitch` of 0 means coarse.

fn _hexagon_size(d: Length) -> {d: Length, flats: Length, head_height: Length, nut_height: Length} {
  rows: [{d: Length, flats: Length, head_height: Length, nut_height: Length}] = read("tables/hexagons.csv")
  found = [row for row in rows if row.d == d]
  require len(found) == 1, "the standard sizes are M2, M2.5, M3, M4, M5, M6 to M24 in steps of 2, M30 and M36"
  return found[0]
}

# The coarse pitch of M1 to M42.
fn coarse_pitch(d: Length) -> Length {
  rows: [{d: Length, pitch: Length}] = read("tables/metric_threads.csv")
  found = [row.pitch for row in rows if row.d == d]
  require len(found) == 1, "this is none of the standard sizes from M1 to M42, so a rod or tap needs `pitch=`"
  return found[0]
}

# The spanner size of a bolt or nut.
fn hex_flats(d: Length) -> Length {
  return _hexagon_size(d).flats
}

# The height of a bolt's head.
fn head_height(d: Length) -> Length {
  return _hexagon_size(d).head_height
}

# The height of a nut.
fn nut_height(d: Length) -> Length {
  return _hexagon_size(d).nut_height
}

fn _pitch(d: Length, pitch: Length, clearance: Length) -> Length {
  p = coarse_pitch(d) if pitch == 0 else pitch
  require 0 < p <= d / 3, "a thread's pitch must be positive, and at most a third of its diameter"
  require 0 <= clearance <= p, "a thread's clearance must be from 0 to its pitch"
  return p
}

fn _depth(p: Length) -> Length {
  return 5 / 8 * sqrt(3) / 2 * p
}

# A profile screwed along all of `z`, and out past both ends.
fn _helical(profile: Sketch, p: Length, z: Range) -> Solid {
  first = floor(z.min / p) - 1
  return revolve(profile, angle=(ceil(z.max / p) + 1 - first) * 1turn, pitch=p) |> move(z=first * p)
}

# What a die removes from a rod of diameter `d`. It starts a little outside the rod.
fn _groove(d: Length, p: Length, z: Range) -> Solid {
  root = d / 2 - _depth(p)
  rim = d / 2 + p / 32 / tan(30deg)
  return _helical(polygon([(root, 3 / 8 * p), (rim, p / 32), (rim, 31 / 32 * p), (root, 5 / 8 * p)]), p, z)
}

# A hexagon with its corners turned off at 30deg, on top and perhaps below.
fn _hexagon(flats: Length, z: Range, below: Bool) -> Solid {
  face = 0.475 * flats
  rim = 0.6 * flats
  drop = (rim - face) * tan(30deg)
  foot = [(face, z.min), (rim, z.min + drop)] if below else [(rim, z.min)]
  turned = revolve(polygon([(0mm, z.min)] + foot + [(rim, z.max - drop), (face, z.max), (0mm, z.max)]))
  return extrude(ngon(6, flats=flats), z=z) & turned
}

# An ISO metric threaded rod on the Z axis. All threads of one size mate where they are made.
# A `pitch` of 0 means coarse, and `clearance` is on the diameter.
fn threaded_rod(d: Length, z: Range, pitch: Length = 0, clearance: Length = 0) -> Solid {
  p = _pitch(d, pitch, clearance)
  return cylinder(d=d - clearance, z=z) - _groove(d - clearance, p, z)
}

# Subtract this to make a threaded hole along Z. Move it in x and y only, or it won't mate.
fn tap(d: Length, z: Range, pitch: Length = 0, clearance: Length = 0) -> Solid {
  p = _pitch(d, pitch, clearance)
  return cylinder(d=d + clearance, z=z) - _groove(d + clearance, p, z)
}

# A hex bolt with its head on z=0 and its shank, threaded to a pitch below the head, down to -length.
fn hex_bolt(d: Length, length: Length, pitch: Length = 0, clearance: Length = 0) -> Solid {
  p = _pitch(d, pitch, clearance)
  require length >= 3 * p, "a bolt must be at least three pitches long"
  r = (d - clearance) / 2
  lead = 0.7 * p
  blank = revolve(polygon([(0, -length), (r - lead, -length), (r, lead - length), (r, -p), (0, -p)]))
  shank = blank - _groove(2 * r, p, -length..-p)
  return _hexagon(hex_flats(d), 0..head_height(d), false) + cylinder(r=r, z=-p..0) + shank
}

# A hex nut from `z` up. It mates anywhere along the thread of a bolt or rod.
fn hex_nut(d: Length, z: Length = 0, pitch: Length = 0, clearance: Length = 0) -> Solid {
  p = _pitch(d, pitch, clearance)
  top = z + nut_height(d)
  crest = (d + clearance) / 2
  bore = crest - _depth(p)
  inside = bore - p / 16 / tan(30deg)
  ridge = polygon([(inside, -7 / 16 * p), (crest, -p / 16), (crest, p / 16), (inside, 7 / 16 * p)])
  return _hexagon(hex_flats(d), z..top, true)
    |> drill(r=bore)
    - _helical(ridge, p, z..top)
}
