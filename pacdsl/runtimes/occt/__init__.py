"""Helpers for OpenCASCADE shapes, shared by the CadQuery kernel, the file writers and the Rhino conversion."""

import os
from functools import partial

from OCP.OSD import OSD_ThreadPool

# The kernel's threads don't survive a fork, and a child would wait for them for ever. So they are ended before one.
if hasattr(os, "register_at_fork"):
    _POOL = OSD_ThreadPool.DefaultPool_s()
    os.register_at_fork(before=partial(_POOL.Init, 1), after_in_parent=partial(_POOL.Init, _POOL.NbThreads()))
