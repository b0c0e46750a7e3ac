param size: Length = 8
teeth = polygon([polar(22.5 if i % 2 == 0 else 16.875, 180deg * i / 16) for i in range(32)])
output part = extrude(teeth, z=size) + cylinder(d=16, z=20)
  |> drill(d=8)
