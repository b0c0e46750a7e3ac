#= {"area": 399.3827, "tol": 0.00001}
# A line that is skew to its axis. The area was measured 1.5% too large.
output tower = revolve(line((5, -5, 0), (5, 5, 10)))
