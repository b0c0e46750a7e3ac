output prism = extrude(ngon(6, d=20), z=35)
