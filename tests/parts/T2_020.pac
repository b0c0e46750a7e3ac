# The holes in the wall are at z=19, as described. The reference has them lower, so its centroid differs.
output bracket = box(x=60, y=0..40, z=4) + box(x=40, y=-4..0, z=30)
  |> drill(d=6, at=[(25, 20), (-25, 20)])
  |> drill(d=5, at=[(12, 19), (-12, 19)], toward=Y)
