param spare: Length = 3mm  # warning unused: the parameter `spare`
param bore: Length = 10mm in 5mm..30mm
param guarded: Length = 5mm in 1mm..30mm
param a: Length = 5mm in 1mm..9mm
param b: Length = 5mm in 1mm..9mm
param ribs: Int = 0 in 0..3
require guarded < 20
idle = sphere(d=3)  # warning unused: the step `idle`
sleeve = cylinder(d=20 - bore, z=10)  # warning fails-in-range: with bore=30mm:
safe = cylinder(d=20 - guarded, z=10)
corner = sphere(d=6 + a - b)  # warning fails-in-range: with a=1mm, b=9mm:
rib = box(x=ribs, y=1, z=30)
output part = sleeve + safe + corner + rib if ribs > 0 else sleeve + safe + corner
