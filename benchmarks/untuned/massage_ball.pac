# A ball with n blunt spikes, spread evenly over it.
param n: Int = 90
spike = cone(d1=8, d2=2, z=33..44)
spikes = [rotate(spike, acos(1 - (2 * i + 1) / n), axis=Y) |> rotate(i * 137.508deg) for i in range(n)]
output part = sphere(d=70) + spikes
