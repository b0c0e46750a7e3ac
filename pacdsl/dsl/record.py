"""The class decorator for tree nodes."""

from dataclasses import dataclass
from typing import TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(eq_default=False)
def record(cls: type[T]) -> type[T]:
    """A dataclass with only `__init__`: each generated method adds to the start-up time of `check`."""
    return dataclass(eq=False, repr=False)(cls)
