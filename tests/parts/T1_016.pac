output oval = extrude(ellipse(u=40, v=20), z=25)
