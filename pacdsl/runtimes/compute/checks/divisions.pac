plan "Splits and sections"

washer = cylinder(d=20, z=0..10) - cylinder(d=8, z=-1..11)

output quarters = split(washer, by=[plane(z=4), plane(x=1)])
output by_surface = split(washer, by=extrude(line((-20, 6, -5), (20, 6, -5)), by=(0, 0, 20)))
output slice = extrude(section(washer, z=5), z=2)
output top = find(washer, faces(side=Z))[0]
output tiles = panels(place(rect(u=20, v=10), z=0), 2, 2)

expect len(quarters) == 4
expect volume(slice) ~= 168 * pi
