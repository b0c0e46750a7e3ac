plan "Shells and offsets"

block = box(x=30, y=20, z=0..10)
tube = extrude(outline(circle(d=20)), by=(0, 0, 10))

output tray = shell(block, wall=2, open=faces(side=Z))
output sealed = shell(block, wall=2)
output grown = offset(block, by=2)
output grown_sharp = offset(block, by=2, corners="sharp")
output thick = thicken(tube, by=2)
output capped = cap(flip(tube)) - box(x=40, y=40, z=5..20)

expect volume(tray) ~= 6000 - 26 * 16 * 8
expect size(tray) ~= (30, 20, 10)
expect size(grown_sharp) ~= (34, 24, 14)
expect volume(thick) ~= 440 * pi
expect volume(capped) ~= 500 * pi
