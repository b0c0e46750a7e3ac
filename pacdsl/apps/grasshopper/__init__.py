"""A plan as a Grasshopper component. `routes` runs in the server, `script` in Rhino, and the rest in a worker."""
