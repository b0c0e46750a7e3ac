# A drum with n rings of 24 slots with round ends.
param n: Int = 5
row = [extrude(slot(from=(0, 12 + i * 30), to=(0, 30 + i * 30), d=5), x=40..60) for i in range(n)]
output part = cylinder(d=100, z=12 + n * 30) - cylinder(d=96, z=12 + n * 30) - around(row, 24)
