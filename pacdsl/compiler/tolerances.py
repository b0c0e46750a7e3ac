"""The tolerances that the guarantees rest on, in mm unless stated. One algorithm's own threshold stays with it."""

# Points that are nearer than this are one point, and shapes that are nearer touch.
TOUCHING = 1e-6
# Shapes further apart than this are clearly apart, and ends of edges that are nearer meet. It is also the most that a
# rescue may move a surface.
CLEARANCE = 1e-3
# A point this far from every surface is clearly inside or outside, whatever a rescue has moved.
CLEAR_DEPTH = 2 * CLEARANCE
# Parallel planes or cylinders that are nearer than this were meant to coincide.
HAIRLINE = 2e-5
# The gaps that a boolean's rescues close, in the order that they are tried.
FUZZY_FINE, FUZZY, FUZZY_COARSE = 1e-5, 1e-4, 0.9 * CLEARANCE
# The last rescue of a boolean grows its tools by this much.
TOOL_GROWTH = CLEARANCE / 2
# The rescue of a split or a section moves its plane by this much.
PLANE_NUDGE = 2e-4
# A thread whose profile is exactly one pitch wide is narrowed by this much, so that its turns don't touch.
THREAD_PARTING = 4e-4
# A helical profile on the axis leaves an open core of this radius.
THREAD_CORE = CLEARANCE / 2
# The fitted far side of a thickened surface lies this near the true one.
THICKEN_FIT = 2e-4
# Drawings are written with few decimals, so ends this near each other are meant to meet.
DRAWING_GAP = 0.01
# In radians. Faces that meet more gently join smoothly. A kernel only approximates freeform blends.
SMOOTH, SMOOTH_FREEFORM = 1e-3, 1e-2
