#= {"value": 39.23718, "tol": 0.001}
# The spheroid's widest points lie between the samples from which the kernel makes its box. The cap is 0.5 mm high.
spheroid = rotate(revolve(ellipse(u=400, v=100) & rect(u=0..300, v=200)), 5.625deg)
block = box(x=199.5..210, y=100, z=-30..30)
output cap = volume(spheroid) + volume(block) - volume(spheroid + block)
