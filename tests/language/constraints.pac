param wall: Length = 12mm in 2mm..8mm  # error out-of-range: 12mm, outside 2mm..8mm
param finish: Text = "matt" in ["gloss", "satin"]  # error out-of-range: not one of
require wall < 10, "too thick"  # error require-failed: `wall` is 12mm
a = box(x=wall - 12, y=1, z=1)  # error not-positive: it is 0mm
b = box(x=-1, y=1, z=-1)  # error not-positive: `x`
c = sphere(r=-2)  # error not-positive: `r` of `sphere` must be positive, but it is -2mm
d = cylinder(d=4, z=5..5)  # error not-positive: nothing between
e = cylinder(d=4, z=9..5)  # error descending-range: lower end
f = cylinder(d=4, z=1..5, at=(0, 0, 2))  # error conflicting-placement: world coordinates
g = box(x=0..5, y=1, z=1, at=(2, 0))  # error conflicting-placement: `x=`
h = polygon([(0, 0), (20, 10), (20, 0), (0, 10)])  # error self-crossing: (10, 5)
i = polygon([(0, 0), (10, 0), (5, 0), (5, 5)])  # error self-crossing: crosses itself
j = polygon([(0, 0), (10, 0), (10, 2), arc_to((0, 2), through=(5, -1))])  # error self-crossing: crosses itself
k = polygon([(30, 0), (31, 10), (32, 20)])  # error no-area: collinear
m = path([(0, 0), arc_to((10, 0), through=(5, 0))])  # error impossible-arc: in one line
n = path([(10, 0), arc_to((0, 12), center=(0, 0))])  # error impossible-arc: 10mm from the arc's start but 12mm
o = path([(10, 0), arc_to((-10, 0), center=(0, 0))])  # error impossible-arc: half circle
p = rect(u=10, v=6, round=4)  # error doesnt-fit: the largest is 3mm
q = path([(0, 0), (4, 0), (4, 9)], round=5)  # error doesnt-fit: the largest is 4mm
r = torus(ring_r=3, tube_r=5)  # error self-crossing: passes through itself
s = pipe(line((0, 0), (9, 0)), d=4, wall=2)  # error doesnt-fit: under 2mm
t = 1 / (wall - 12mm)  # error division-by-zero: divides
u = [1, 2][2]  # error index-out-of-range: no item 2
v = asin(2)  # error not-a-number: -1..1
w = (-8) ** 0.5  # error not-a-number: not a number
x = ngon(2, d=4)  # error too-few: 3 or more
y = circle(d=4) |> rotate(90deg, axis=X)  # error not-flat: out of its plane
z = drill(sphere(d=9), d=4, cbore_d=3, cbore_depth=1)  # error doesnt-fit: no wider
aa = revolve(rect(u=1..2, v=1), angle=2turn)  # error out-of-range: pitch
ab = [sphere(d=i) for i in range(-3, 3)]  # error not-positive: -3mm
ac = box(x=-1, y=size(sphere(d=1)).y, z=1)  # error not-positive: `x`
ad = a + b + c  # no cascade
fn ball(d: Length) -> Solid {
  require d > 1, "too small"  # error require-failed: called on line 37
  return sphere(d=d)
}
output ae = ball(1)
fn opened(rim: Query) -> Solid {
  return shell(box(x=9, y=9, z=9), wall=1, open=rim)  # error type-mismatch: `open` of `shell` must select faces
}
output tray = opened(edges())
output nothing = union([[], []])  # error empty-list: nothing to use
output ba = style(sphere(d=1), color="color()")  # error bad-color: not a colour
output bb = style(sphere(d=1), color="hwb(0 1e999% 1e999%)")  # error bad-color: not a colour
