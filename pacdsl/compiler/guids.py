"""The identity of a step, which stays the same across edits and runs."""

from uuid import UUID, uuid5

_NAMESPACE = UUID("6b1f0a52-7c3e-4d89-9a41-e25c0d7f3b68")


def guid(title: str, name: str) -> str:
    """`name` has a member's subscripts too, as in `arms[2]`."""
    return str(uuid5(_NAMESPACE, f"{title}\0{name}".encode(errors="replace").decode()))
