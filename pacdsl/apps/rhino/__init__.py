"""A plan in Rhino's open document.

`script` runs in Rhino, `routes` and `announcing` in the server of `pacdsl view`, and `products` in its worker.
"""
