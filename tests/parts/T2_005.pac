profile = rect(u=2, v=40) + rect(u=20, v=17..20) + rect(u=20, v=-20..-17)
output beam = extrude(profile, x=centered(100))
