fn star(teeth: Int, tip_r: Length, root_r: Length) -> Sketch {
  return polygon([polar(tip_r if i % 2 == 0 else root_r, 180deg * i / teeth) for i in range(2 * teeth)])
}
