output bracket = box(x=0..30, y=25, z=3) + box(x=3, y=25, z=26) + box(x=-30..0, y=25, z=23..26)
