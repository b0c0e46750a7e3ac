# Every claim here is known without a kernel.
units cm

param n: Int = 4 in 1..8
param reach: Length = n * 2 in 0..n * 10
param lean: Angle = 0 in -30deg..30deg
require n == 4 and lean == 0

expect reach == 80mm and 1in == 25.4mm and 1ft == 12in and 1m == 100
expect 2mm * 3mm == 6mm2 and 1cm3 == 1000mm3 and 1cm * 1cm == 1 and 2 == 2cm3
expect 0.5turn == 180deg and pi * 1rad == 180deg and 90deg / 30deg == 3
expect 7 // 2 == 3 and -7 // 2 == -4 and 7 % 3 == 1 and -1 % 3 == 2 and 7 / 2 == 3.5
expect 0.3 // 0.1 == 3 and floor(0.3 / 0.1) == 3 and ceil(0.1 * 3 * 10) == 3 and 0.1 + 0.2 == 0.3
expect 47mm // 10mm == 4 and 47mm % 10mm == 7mm and 370deg % 1turn == 10deg
expect -2**2 == -4 and 2**-1 == 0.5 and 2**3**2 == 512 and (3mm)**2 == 9mm2 and 9mm2**0.5 == 3mm
expect len(range(2**3)) == 8 and round(-2.5) == -3
expect 1 <= n <= 9 and not 1 < 1 + 1e-14 and not 3 < 2 < 9
expect 10mm ~= 10.009mm and not 10mm ~= 10.02mm
expect 1000.0 ~= 1000.9 and not 1000.0 ~= 1002 and 0.0005 ~= 0
expect 10deg ~= 10.009deg and not 10deg ~= 10.02deg
expect 101mm ~= 100mm within 2pct and not 103mm ~= 100mm within 2pct and 5 ~= 6 within 1
expect (101, 0, 0) ~= (100, 0, 0) within 2pct and not (100, 1, 0) ~= (100, 0, 0) within 2pct
expect (1, 2) + (1, 1, 1) == (2, 3, 1) and (2, 4) / 2 == (10mm, 20mm) and -(1, 2) * 2 == (-2, -4)
expect Z * 5mm == (0, 0, 0.5) and (3, 4, 0) * 10mm == (6mm, 8mm, 0) and (1, 2).z == 0 and (-Z).z == -1
expect (1..3).max == 3 and (0..90deg).min == 0deg and centered(4).max == 20mm
expect [0, 90deg][1] == 90deg and [1, 2mm][0] == 10mm
xs = [10, 20, 30, 40]
expect xs[-1] == 40 and xs[1::2] == [20, 40] and xs[:2] == [10, 20] and xs[::-1] == reverse(xs)
expect xs + [50] == concat(xs, [50]) and [] + xs == xs and sum([]) == 0
expect [i * j for i in range(3) for j in range(i) if j > 0] == [2]
expect [a + b for a, b in zip(xs, xs)][1] == 40 and [i for i, x in enumerate(xs) if x > 20] == [2, 3]
expect (1 if true else 1 / 0) == 1 and (true or 1 / 0 > 0) and not (false and 1 / 0 > 0)
expect (5 if n > 0 else 3mm) * 2mm == 100mm2
expect str(15mm) == "1.5cm" and str(45deg) == "45deg" and str(0.5) == "0.5" and str(true) == "true"
expect min(3, 25mm) == 25mm and max([1, 2.5]) == 2.5 and clamp(9, 1, 5) == 5 and abs(-3deg) == 3deg
expect linspace(0, 1, 3) == [0, 0.5, 1] and lerp(0, 90deg, 0.5) == 45deg and remap(3mm, 0..1, 0..1) == 0.3
expect random(1) == 0.9647866495940682
expect rotate((1, 0), 90deg) == (0, 1) and move((1, 0), z=2) == (1, 0, 2) and mirror((1, 2, 3), y=1) == (1, 0, 3)
expect rotate((0, 1, 0), 90deg, axis=X) == (0, 0, 1) and rotate((1, 0, 0), 120deg, axis=(1, 1, 1)) == (0, 1, 0)
expect rotate((0, 0, 0), 180deg, axis=Y, at=(1, 2)) == (2, 0, 4) and scale((2, 2), 2, at=(1, 1)) == (3, 3)
expect around((1, 0), 4) == ring(4, r=1) and len(around(ring(3, d=1), 2)) == 6
expect plane(at=(0, 0, 0), normal=Y).u == -X and plane(x=5).u == Y and plane(y=5).v == Z
expect distance((0, 0), (3, 4)) == 5 and centroid(grid(3, 3, dx=1, dy=1, at=(2, 2))) == (2, 2)

fn twice(x: Length, by: Number = n / 2) -> Length {
  result = x * by
  return result
}

fn reverse_twice(items: [Int]) -> [Int] {
  return items |> reverse() |> reverse()
}

fn gradient(t: Number) -> Number {
  return t + 1
}

expect twice(twice(1)) == 4cm and twice(by=3, x=1) == 3 and reverse_twice(xs) == xs and gradient(1) == 2
expect sort(["a", "b"], by=[0.1 + 0.2, 0.3]) == ["a", "b"]
expect 1 / 1000.5mm ~= 1 / 1m and not 1 / 10m ~= 1 / 1m
none = []
expect len([p.x for p in none]) == 0 and xs + [2 * k for k in none] == xs
expect len([[k for k in none] for x in xs]) == 4
expect str(sort([[2], [1]])) == "[1, 2]" and len(unique([[0.3], [0.1 + 0.2]])) == 1 and sum([[2mm], [1mm]]) == 3mm
expect str(range(10)) == "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]"
expect attribute(style(sphere(d=1), data={all: range(9)}), "all") == "[0, 1, 2, 3, 4, 5, 6, 7, 8]"
expect str((1in / 64, 0)) == "(0.0396875, 0)" and str((0.123456, 0), digits=6) == "(0.123456, 0.000000)"
expect move(plane(normal=(1, 2, 3)), x=5000000m).normal == (1, 2, 3)
expect clamp(1, 0.1 + 0.2, 0.3) == 0.3

expect (X + Y + Z) * 1mm ~= (1, 1, 1) * 1mm
expect (X - Y - Z + X) * 6mm ~= (2, -1, -1) * 6mm
