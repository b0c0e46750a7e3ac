"""Every stated limit on a plan. Each is well above real use; past one, the plan is refused by name."""

FILE_BYTES = 500_000
NESTING = 100
LIBRARY_FILES = 100
LIST_LENGTH = 200_000
TEXT_LENGTH = 10_000
EVALUATION_STEPS = 3_000_000
NUMBER_SIZE = 1e30
OPERATIONS = 200_000
SIZE_MM = 1e8
# Room for every national grid, and for a turn about a point in one.
COORDINATE_MM = 4e10
SMALLEST_SIZE_MM = 1e-5
GEOMETRY_FILE_BYTES = 500_000_000
KERNEL_SECONDS = 300.0
KERNEL_MEMORY_BYTES = 8 * 2**30
MESH_TRIANGLES = 20_000_000
TURNS = 2_000
