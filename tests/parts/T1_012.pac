output prism = extrude(ngon(3, d=30), z=50)
