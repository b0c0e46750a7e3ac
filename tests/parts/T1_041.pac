output band = extrude(circle(d=40) - circle(d=30), z=12)
