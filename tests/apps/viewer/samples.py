"""Plans for the viewer's tests."""

# A 40 × 30 × 5 plate, a boss that stands 10 above it, and a bore through both.
PLATE = """plan "Plate"
param width: Length = 40mm in 20mm..80mm "Along X"  # not 40 again
param bore: Length = 6 in 2..9
plate = box(x=width, y=30, z=5)
boss = cylinder(d=14, z=5..15)
part = plate + boss
  |> drill(d=bore)
expect size(part).z ~= 15
output part
"""

MARKUP = "</title></script><!--<img src=x onerror=alert(1)> $nonce &amp; 😀"
MARKED_UP = f"""plan "{MARKUP}"
param size: Length = 10mm in 5mm..20mm "{MARKUP}"  # {MARKUP}
param finish: Text = "{MARKUP}" in ["{MARKUP}", "plain"]
output cube = style(box(x=size, y=size, z=size), name="{MARKUP}", layer="{MARKUP}")
output note = finish
expect finish == "{MARKUP}", "{MARKUP}"
"""
