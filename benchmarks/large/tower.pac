# One solid: slabs that turn and narrow, columns between them, and a hollow core.
param n: Int = 40

fn storey(i: Int) -> [Solid] {
  width = 36m - 6m * i / n
  slab = extrude(rect(u=width, v=width, round=5m) - rect(u=7m, v=7m), z=300, at=(0, 0, i * 3500))
  columns = cylinder(d=600, z=i * 3500 + 300 .. (i + 1) * 3500, at=ring(12, d=26m, start=i * 2deg))
  turned = rotate(slab, i * 2deg)
  return concat([turned], columns if i < n - 1 else [])
}

core = extrude(circle(d=12m) - circle(d=11m), z=0 .. n * 3500)
output tower = core + [storey(i) for i in range(n)]
