"""Sparse linear equations, which say whether a dimension tells anything new."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable

# A sum of small changes, as a coefficient for each variable. As an equation, it says that the sum is 0.
Form = dict[int, float]
# Coefficients are about 1, and another program's geometry leaves noise far below this.
_NOISE = 1e-4


def combined(*terms: tuple[float, Form]) -> Form:
    total: Form = {}
    for factor, form in terms:
        if factor:
            for variable, coefficient in form.items():
                total[variable] = total.get(variable, 0.0) + factor * coefficient
    return total


def difference(one: Form, other: Form) -> Form:
    return combined((1, one), (-1, other))


class Equations:
    """They are kept in reduced echelon form, so that testing one costs about as much as reading it."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        # Each solved variable in terms of free ones, and for each free one the solved that depend on it.
        self._solved: dict[int, Form] = {}
        self._users: defaultdict[int, set[int]] = defaultdict(set)

    def variable(self, *key: Hashable) -> Form:
        return {self._numbers.setdefault(key, len(self._numbers)): 1.0}

    def implies(self, equation: Form) -> bool:
        return not self._reduced(equation)

    def add(self, equation: Form) -> bool:
        """Gives False if it followed from the others."""
        reduced = self._reduced(equation)
        if not reduced:
            return False
        least = max(map(abs, reduced.values())) / 4
        pivots = (variable for variable, coefficient in reduced.items() if abs(coefficient) >= least)
        pivot = min(pivots, key=lambda variable: (len(self._users[variable]), -variable))
        scale = -1 / reduced.pop(pivot)
        row = self._solved[pivot] = {variable: scale * coefficient for variable, coefficient in reduced.items()}
        users = self._users.pop(pivot)
        for user in users:
            form = self._solved[user]
            factor = form.pop(pivot)
            for variable, coefficient in row.items():
                form[variable] = form.get(variable, 0.0) + factor * coefficient
        for variable in row:
            self._users[variable].update(users, (pivot,))
        return True

    def _reduced(self, equation: Form) -> Form:
        terms = ((factor, self._solved.get(variable, {variable: 1.0})) for variable, factor in equation.items())
        return {variable: value for variable, value in combined(*terms).items() if abs(value) > _NOISE}
