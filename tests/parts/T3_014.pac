output bend = pipe(path([(0, 0, 0), arc_to((70, 0, 0), through=(35, 0, 35))]), d=20, wall=2)
