output wedge = extrude(polygon([(-15, 0), (15, 0), (0, 25)]), x=centered(60))
