output prism = extrude(ngon(5, d=25), z=40)
