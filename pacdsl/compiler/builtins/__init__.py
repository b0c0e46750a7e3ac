"""The builtins, a module for each topic of the reference."""

from importlib import import_module

from pacdsl.compiler.declare import CATALOGUE

__all__ = ["CATALOGUE", "TOPICS"]

# In the order of the reference. A module's docstring is its heading there, and two modules may share one.
TOPICS = (
    "solids",
    "sweeps",
    "sketches",
    "curves",
    "tangents",
    "surfaces",
    "holes",
    "changes",
    "face_edits",
    "transforms",
    "points",
    "numbers",
    "lists",
    "queries",
    "measurements",
    "files",
    "references",
    "other_files",
    "assemblies",
    "parts_lists",
    "layouts",
    "sheet_metal",
    "meshes",
    "drawings",
)
for _topic in TOPICS:
    import_module(f"{__name__}.{_topic}")
