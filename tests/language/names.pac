width = 40mm
a = box(x=widht, y=20, z=5)  # error unknown-name: did you mean `width`
b = cilinder(d=4, z=20)  # error unknown-function: did you mean `cylinder`
c = cylinder(radius=2, z=20)  # error unknown-label: write `r=`
d = cylinder(d=2, z=20, att=(1, 2))  # error unknown-label: `from`, `to` and `at`
e = cube(10)  # error unknown-function: box(x=60
f = True  # error habit: `true`
g = math.pi  # error habit: write `pi`
h = 5 // millimetres  # error habit: a comment starts with `#`
i = b.volume  # no cascade
j = sphere(d=1).volume  # error unknown-field: write `volume(sphere(d=1))`
k: length = 3  # error unknown-type: did you mean `Length`
m = later + 1  # error use-before-definition: on line 14
later = 2
n = o + 1  # error cycle: n -> o -> n
o = n + 1
p = p + 1  # error cycle: p -> p
body = box(x=10, y=10, z=10)
body = body - sphere(d=5)  # error rebinding: starts with `-`
pi = 3  # error rebinding: built in
q = 5 * mm  # error habit: `5mm`
r = sphere  # error unknown-name: is a function
holes = ring(4, d=6)
s = count(body, holes()) + len(holes)
fn again(n: Int) -> Int {
  return again(n)  # error recursion: again -> again
}
fn ping() -> Int {
  return pong()  # error recursion: ping -> pong -> ping
}
fn pong() -> Int {
  return ping()
}
fn inner() -> Int {
  first = second  # error use-before-definition: `second`
  second = 1
  return first
}
t = first  # error unknown-name: `first`
output missing  # error unknown-name: `missing`
u = flatten([[1], [2]])  # error unknown-function: `concat(lists)`
v = overlap(body, body, body)  # error too-many-arguments: `overlap([a, b, c])`
w = [i for i, j in [(0, 0), (0, 1)]]  # error type-mismatch: gives 1 value a turn, to 2 names
x = style(body, opacity=0.4)  # error unknown-label: is translucent
y = cap_screw("M6", 20)  # error unknown-function: add `use "std/fasteners"`
z = drill(body, thread=M6)  # error unknown-name: `"M6"`
aa = faces(side=top)  # error unknown-name: the top is `side=Z`
ab = rotate(body, z=45deg)  # error unknown-label: `rotate(shape, 45deg, axis=X)`
ac = weight(body)  # error unknown-function: `mass(part)`
