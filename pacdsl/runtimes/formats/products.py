"""A model's tree with each part and each subassembly once, as files store it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pacdsl.runtimes.formats.instances import Placed, placement_of, shape_numbers
from pacdsl.runtimes.formats.model import Assembly, Item, Model
from pacdsl.runtimes.geometry.arrays import Floats

# Copies of a group are one subassembly if their members' relative places agree to this many decimals.
_DIGITS = 6


class Use(NamedTuple):
    """One instance of the product with that number, which the 4×4 `matrix` places. A part's has its `item`."""

    name: str
    product: int
    matrix: Floats
    item: Item | None


class Product(NamedTuple):
    """A part, which has the `item` of its first instance; or an assembly, which has `uses`.

    A part's own coordinates are those that `placement_of` starts from.
    """

    name: str
    item: Item | None = None
    uses: tuple[Use, ...] = ()


def products_of(model: Model, *, lone_group_is_root: bool = False) -> list[Product]:
    """Each product after those that it uses, so the whole model is last. No two have one name."""
    tree = model.tree
    if lone_group_is_root and len(tree.members) == 1 and isinstance(tree.members[0], Assembly):
        tree = tree.members[0]
    catalogue = _Catalogue(model)
    uses = tuple(map(catalogue.use_of, tree.members))
    return _named_apart([*catalogue.products, Product(tree.name, uses=uses)])


def part_meshes(products: Sequence[Product], placed: Sequence[Placed]) -> dict[int, tuple[int, Floats]]:
    """For the number of each part, that of its mesh, and the matrix that takes the mesh to the part's coordinates."""
    of_item = {id(one.item): one for one in placed}
    parts = {number: of_item[id(product.item)] for number, product in enumerate(products) if product.item}
    return {number: (one.mesh, np.linalg.inv(placement_of(one.item)) @ one.matrix) for number, one in parts.items()}


class _Catalogue:
    def __init__(self, model: Model) -> None:
        self.products: list[Product] = []
        self._numbers: dict[object, int] = {}
        self._part_keys = {
            id(item): (shape, item.part_name, item.color, item.layer, item.data)
            for item, shape in zip(model.items, shape_numbers(model.items), strict=True)
        }
        self._copies = Counter(self._part_keys.values())

    def use_of(self, member: Assembly | Item) -> Use:
        """The member as an instance in the model's own coordinates."""
        if isinstance(member, Item):
            key = self._part_keys[id(member)]
            # Copies in a list share a part, named after the list.
            name = member.part_name if self._copies[key] > 1 or member.groups else member.name
            number = self._number(key, Product(name, member))
            return Use(member.label or member.name, number, placement_of(member), member)
        uses = [self.use_of(inner) for inner in member.members]
        frame = np.array([*member.frame, (0.0, 0.0, 0.0, 1.0)])
        # A mirrored or scaled group has parts of its own, which are in place already.
        inward = np.linalg.inv(frame) if abs(np.linalg.det(frame) - 1) < 1e-9 else np.eye(4)
        matrices = np.array([use.matrix for use in uses])
        layout = (np.linalg.inv(matrices[0]) @ matrices).round(_DIGITS) + 0.0
        local = tuple(use._replace(matrix=matrix) for use, matrix in zip(uses, inward @ matrices, strict=True))
        contents = (member.name, tuple(use.product for use in uses), layout.tobytes())
        number = self._number(contents, Product(member.name, uses=local))
        placement = matrices[0] @ np.linalg.inv(self.products[number].uses[0].matrix)
        return Use(member.label or member.name, number, placement, None)

    def _number(self, key: object, product: Product) -> int:
        if key not in self._numbers:
            self._numbers[key] = len(self.products)
            self.products.append(product)
        return self._numbers[key]


def _named_apart(products: list[Product]) -> list[Product]:
    """Other programs take products of one name, in any letter case, for one product. A later one gets a number."""
    taken = {product.name.casefold() for product in products}
    latest: dict[str, int] = {}
    renamed = []
    for product in products:
        name, folded = product.name, product.name.casefold()
        while folded in latest and name.casefold() in taken:
            latest[folded] += 1
            name = f"{product.name} ({latest[folded]})"
        latest.setdefault(folded, 1)
        taken.add(name.casefold())
        renamed.append(product._replace(name=name))
    return renamed
