plan "Sweeps"

bend = path([(0, 0, 0), (30, 0, 0), (30, 30, 0)], round=10)

output duct = sweep(rect(u=0..6, v=2), bend)
output hose = pipe(bend, d=6, wall=1)
output mitred = sweep(rect(u=4, v=4), path([(0, 0, 0), (30, 0, 0), (30, 30, 0)]))

expect volume(hose) ~= 5 * pi * (40 + 5 * pi)
expect volume(mitred) ~= 960
