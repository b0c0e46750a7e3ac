output trough = extrude((circle(r=25) - circle(r=22)) & rect(u=60, v=-30..0), y=centered(70)) |> move(z=25)
