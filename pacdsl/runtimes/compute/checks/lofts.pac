plan "Lofts"

output funnel = loft([place(circle(d=20), z=0), place(circle(d=8), z=15)])
output tower = loft([place(rect(u=w, v=w), z=z) for w, z in zip([20, 10, 16], [0, 10, 20])], ruled=true)
output adapter = loft([place(rect(u=20, v=20), z=0), place(circle(d=12), z=20)])
output hoop = loft(around(place(rect(u=20..30, v=10), y=0), 4), closed=true, ruled=true)

expect volume(hoop) ~= 10000
expect volume(funnel) ~= 5 * pi * 156
expect volume(tower) ~= (700 + 516) * 10 / 3
