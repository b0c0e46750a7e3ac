"""Union, difference and intersection."""

from __future__ import annotations

from cadquery import Shape

from pacdsl.runtimes.cadquery.registry import operation


@operation("union")
def union(first: Shape, *others: Shape) -> Shape:
    return first.fuse(*others).clean() if others else first


@operation("cut")
def cut(target: Shape, *tools: Shape) -> Shape:
    return target.cut(*tools).clean()


@operation("intersect")
def intersect(first: Shape, second: Shape) -> Shape:
    return first.intersect(second).clean()
