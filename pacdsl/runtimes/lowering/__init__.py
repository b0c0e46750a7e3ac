"""Operations that are made of other operations, for every kernel. Each module registers its own hooks."""

from pacdsl.runtimes.lowering import drill, threads, transform

__all__ = ["drill", "threads", "transform"]
