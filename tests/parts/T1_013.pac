output stadium = extrude(slot(from=(-20, 0), to=(20, 0), d=20), z=8)
