output ball = sphere(r=15)
