w = 45mm
block = box(x=10, y=10, z=10)
disc = circle(d=5)
a = floor(w / 10)  # error dimension-mismatch: w / 1mm
b = w + 3deg  # error dimension-mismatch: an Angle beside a Length
c = rotate(block, 45)  # error bare-angle: `45deg`
zero = 0
d = rotate(block, zero)  # error bare-angle: carries its unit
e = sin(1.5)  # error bare-angle: `1.5deg`
f = 30deg + 5  # error bare-angle: `5deg`
g = block - disc  # error type-mismatch: extrude
h = extrude(block, z=3)  # error type-mismatch: a Sketch or Curve or Surface
i = [1mm, "a"]  # error type-mismatch: of one type
j = [block, disc]  # error type-mismatch: of one type
k = ring(2.5, d=10)  # error type-mismatch: round(x)
m = ring(8 / 2, d=10)  # error type-mismatch: must be an Int
n = block if true else disc  # error type-mismatch: the two branches
o = 1 if 2 else 3  # error type-mismatch: n > 0
p = w * w + w  # error dimension-mismatch: a Length beside an Area
q = sqrt(w)  # error dimension-mismatch: no square root
r = w ** zero + w ** len([1])  # error dimension-mismatch: write the power out
s = block == block  # error type-mismatch: compare a measurement
t = (1, 2, 3) < (2, 3, 4)  # error type-mismatch: one coordinate
u = circle(d=3, at=(1, 2, 3))  # error type-mismatch: two coordinates
v = move(block, by=Z)  # error type-mismatch: say how far
x = loft([disc, disc])  # error type-mismatch: place(sketch
y = fillet(block, "|Z", r=1)  # error type-mismatch: write a query
z = shell(block, wall=1, open=edges())  # error type-mismatch: `open`
aa = sphere(r=1, d=2)  # error radius-or-diameter: both
ab = cylinder(z=2)  # error radius-or-diameter: needs `d=` or `r=`
ac = cylinder(d=2)  # error missing-argument: one of
ad = cylinder(d=2, x=1, z=2)  # error conflicting-arguments: only one
ae = cylinder(d=2, from=(0, 0, 0))  # error missing-argument: add `to=`
af = box(1, 2, 3)  # error too-many-arguments: pass it by name
ag = drill(block, d=2, cbore_d=4)  # error missing-argument: cbore_depth
ah = faces(kind="flat")  # error not-a-choice: "plane"
ai = [i for i in 0..5]  # error type-mismatch: range(a, b)
aj = block[0]  # error type-mismatch: no indices
ak = volume(block) ~= 5mm  # error dimension-mismatch: a Length beside a Volume
al = w ~= 45 within 1deg  # error dimension-mismatch: the tolerance
am = "M" + 8  # error type-mismatch: str(x)
an = min(w, 3deg)  # error dimension-mismatch: `values`
ao = move(5, x=1)  # error type-mismatch: `shape`
ap = 1 if true else sphere(d=1deg)  # error dimension-mismatch: `d` of `sphere`
aq: Int = 2.5  # error type-mismatch: `aq`
fn never_called(size: Length) -> Solid {
  return circle(d=size)  # error type-mismatch: the result of `never_called`
}
param flag: Bool = 1  # error type-mismatch: the default
expect w  # error type-mismatch: a condition
output top = faces(side=Z)  # error type-mismatch: can't be an output
ba = shell(block, 2)  # error too-many-arguments: `wall=2`
bb = move(block, (10, 0, 0))  # error too-many-arguments: `by=(10, 0, 0)`
bc = grid(3, 2, 10, w)  # error too-many-arguments: `dx=10, dy=w`
bd = extrude(disc, 5)  # error too-many-arguments: `extrude(sketch, z=5)`
be = chamfer(block, edges(), size=1, angle=30deg)  # error missing-argument: needs `face=`
bf = fillet(block, edges(), r=[1, 2])  # error missing-argument: needs `start=`
bg = round(2.5, 1.5)  # error type-mismatch: `digits`
bh = mate(block, from=faces(side=Z), to=plane(z=0))  # error type-mismatch: `frame(shape, query)`
bi = rotate(block, Z)  # error type-mismatch: the form is `rotate(shape
bj = repeat(block, 3, by=5)  # error type-mismatch: `(10, 0, 0)`
bk = (30, 40) * 1in  # error type-mismatch: `(3in, 4in)`
bl = [(1, -1) * 1in, (3, 4) * 5mm]
bm = drill(block, d=5, csink_angle=82deg)  # error missing-argument: needs `csink_d=`
bn = min(values=3)  # error unknown-label: remove `values=`
bo = sum()  # error missing-argument: `sum` needs
