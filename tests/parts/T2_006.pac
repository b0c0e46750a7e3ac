output bracket = box(x=40, y=-3..0, z=50) + box(x=40, y=0..40, z=3)
