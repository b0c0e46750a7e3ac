plan "Massing on a lot"
units m

param setback: Length = 3m in 2m..6m  "Distance from the lot line"
param floors: Int = 6 in 3..12
param storey: Length = 3.2m in 2.8m..4.5m  "Floor to floor"
param terrace: Length = 2m in 1m..3m  "Step back above the podium"

lot = sketch(ref("site.3dm", "8f2c0c1e-5b7a-4d3e-9a61-2c4f7e0b9d15"))
neighbours = refs("site.3dm", layer="Neighbours")
core = ref("site.3dm", name="Core")

footprint = offset(lot, by=-setback, corners="sharp")
podium = extrude(footprint, z=0 .. 2 * storey)
tower = extrude(offset(footprint, by=-terrace, corners="sharp"), z=2 * storey .. floors * storey)

building = podium + tower
  |> drill(d=5, at=core)
  |> style(layer="Proposal", color="#d9a066")

expect area(footprint) <= 0.8 * area(lot), "a building may cover at most 80% of its lot"
expect distance(building, neighbours) >= 4m
output building
