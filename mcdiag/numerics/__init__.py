"""Plain arrays in, numbers out.

Every module with a compiled kernel is imported here, so the first run compiles them all and no
later one has to.
"""

from mcdiag.numerics import holds, indicators, layout, mixing, pareto, ranks, valleys

__all__ = ["holds", "indicators", "layout", "mixing", "pareto", "ranks", "valleys"]
