"""Arrays, meshes and small geometry, with no kernel."""
