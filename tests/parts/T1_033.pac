output prism = extrude(ngon(12, d=50), z=10)
