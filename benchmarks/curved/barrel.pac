# An air-cooled cylinder with n round-edged fins, and six stud holes through them all.
param n: Int = 20
fins = [slot(from=(30, 4 + i * 6), to=(52, 4 + i * 6), d=2.4) for i in range(n)]
output part = revolve(rect(u=25..32, v=0 .. n * 6 + 2) + fins) |> drill(d=8, at=ring(6, d=84, start=15deg))
