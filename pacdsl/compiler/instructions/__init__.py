"""The instruction set. Each operation has its arguments, its declaration, and a constructor that says what it means.

Lengths are millimetres and angles radians. A sketch is planar faces in z=0 whose normal is +Z. Shapes are made at the
origin and placed by `transform`, so a repeated shape is one node. Any result may be empty or in several pieces.

Each family of operations has a module, and this package gives all their names.
"""

# ruff: noqa: F403
from pacdsl.compiler.instructions.booleans import *
from pacdsl.compiler.instructions.changes import *
from pacdsl.compiler.instructions.common import *
from pacdsl.compiler.instructions.curves import *
from pacdsl.compiler.instructions.drawing_files import *
from pacdsl.compiler.instructions.face_edits import *
from pacdsl.compiler.instructions.guided import *
from pacdsl.compiler.instructions.measurements import *
from pacdsl.compiler.instructions.members import *
from pacdsl.compiler.instructions.meshes import *
from pacdsl.compiler.instructions.rhino_objects import *
from pacdsl.compiler.instructions.sheet_metal import *
from pacdsl.compiler.instructions.sketches import *
from pacdsl.compiler.instructions.step_files import *
from pacdsl.compiler.instructions.surfaces import *
from pacdsl.compiler.instructions.sweeps import *
from pacdsl.compiler.instructions.transforms import *
from pacdsl.compiler.instructions.uneven import *
