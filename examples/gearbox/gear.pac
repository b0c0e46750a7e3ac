plan "Gear"
use "std/gears"

param module: Length = 1.5mm in 1mm..2mm
param teeth: Int = 16 in 14..60
param bore: Length = 8mm in 6mm..10mm

output gear = spur_gear(module, teeth, 12, backlash=0.15)
  |> drill(d=bore, fit="H7")
  |> style(material="brass", color="#d9a441")
