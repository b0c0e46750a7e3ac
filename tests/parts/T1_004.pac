output spike = cone(d1=30, d2=0, z=45)
