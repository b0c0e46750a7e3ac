# A pipe with n branches on each of two sides, all bored through.
param n: Int = 24

fn tree(d: Length, branch_d: Length, reach: Length, past: Length) -> Solid {
  branches = repeat(cylinder(d=branch_d, z=reach, at=(20, 0)), n, by=(30, 0, 0))
  return cylinder(d=d, x=-past .. n * 30 + 10 + past)
    + rotate(branches, 50deg, axis=X)
    + rotate(branches, -50deg, axis=X)
}

output part = tree(50, 18, 60, 0) - tree(44, 14, 61, 1)
