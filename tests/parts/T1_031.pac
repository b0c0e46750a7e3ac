output frustum = loft([place(rect(u=50, v=30), z=0), place(rect(u=30, v=15), z=40)])
