output frustum = cone(d1=40, d2=20, z=30)
