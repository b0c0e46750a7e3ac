output prism = extrude(polygon([(0, 0), (20, 0), (0, 30)]), z=40)
