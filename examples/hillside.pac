plan "Hillside plot"
units m

param interval: Length = 1m in 0.5m..4m  "Between contours"
param road_width: Length = 5m in 3m..7m
param day: Int = 355 in 1..365  "Day of the sun study"

survey: [{easting: Length, northing: Length, level: Length}] = read("hillside/survey.csv")
ground = terrain([(row.easting, row.northing, row.level) for row in survey])
neighbours = load("hillside/neighbours.obj", unit="m") |> style(color="#ece7df")

low = floor(bounds(ground).min.z / interval) + 1
high = ceil(bounds(ground).max.z / interval)
contours = [line for i in range(low, high) for line in section(ground, z=i * interval)]
  |> style(color="#56663f")

# The road is drawn in plan. Its surface is the ground's, raised a little.
route = spline([(-4, 30), (22, 42), (45, 66), (72, 62), (98, 42), (124, 44)])
centreline = project(route, onto=ground)[0] |> move(z=0.35) |> style(color="white")
corridor = sweep(rect(u=road_width, v=0..200), route)
road = extrude(ground, by=(0, 0, 0.3)) & corridor
  |> style(color="#55585e")

# A level terrace is cut into the slope, and filled where the ground falls away.
earth = extrude(ground, by=(0, 0, -25)) & box(x=-1..121, y=-1..91, z=95..130)
level = project((56, 45), onto=ground).z
cutting = box(x=44..68, y=37..53, z=level .. level + 10)
site = earth - cutting + box(x=44..68, y=37..53, z=96m..level)
  |> style(color="#a9bd8b")

tiles = panels(place(rect(u=44..68, v=37..53), z=level + 0.05), 12, 8)
hours = sun_hours(tiles, latitude=47deg, day=day, shade=[site, neighbours])
terrace = [style(tile, color=gradient(sun / max(hours), label="Hours of sun")) for tile, sun in zip(tiles, hours)]

expect length(centreline) > 120m, "the road crosses the whole plot"
expect distance(road, neighbours) >= 2m
expect max(hours) >= 5, "some of the terrace has five hours of sun"
output site
output contours
output road
output centreline
output neighbours
output terrace
output dug = volume(earth & cutting)
