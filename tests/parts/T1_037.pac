output pyramid = extrude(rect(u=40, v=40), z=50, taper=atan2(20, 50))
