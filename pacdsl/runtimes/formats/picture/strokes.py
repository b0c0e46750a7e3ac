"""Antialiased lines on an array of pixels."""

from __future__ import annotations

import math
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from pacdsl.runtimes.geometry.arrays import Floats, Ints

Pixels = NDArray[np.float32]
_STEP = 0.5


def dots_along(segments: Floats) -> tuple[Floats, Ints]:
    """Points about half a pixel apart, and the segment of each."""
    starts, spans = segments[:, 0], segments[:, 1] - segments[:, 0]
    counts = np.ceil(np.hypot(spans[:, 0], spans[:, 1]) / _STEP).astype(np.int64)
    rows = np.repeat(np.arange(len(segments)), counts)
    shares = (np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows] + 0.5) / counts[rows]
    return starts[rows] + spans[rows] * shares[:, None], rows


def coverage(dots: Floats, width: float, size: tuple[int, int]) -> tuple[Pixels, Ints]:
    """How much of each pixel a round pen covers at these dots, and a dot that reaches it. Both are flat arrays."""
    covered, nearest = np.zeros(size[0] * size[1], np.float32), np.zeros(size[0] * size[1], np.int64)
    radius = width / 2 + 0.5
    x, y = dots[:, 0] - 0.5, dots[:, 1] - 0.5
    left, top = np.ceil(x - radius).astype(np.int64), np.ceil(y - radius).astype(np.int64)
    for right, down in product(range(math.ceil(2 * radius)), repeat=2):
        column, row = left + right, top + down
        amount = np.minimum(radius - np.sqrt((column - x) ** 2 + (row - y) ** 2), 1).astype(np.float32)
        hit = np.flatnonzero((amount > 0) & (column >= 0) & (column < size[0]) & (row >= 0) & (row < size[1]))
        pixel = row[hit] * size[0] + column[hit]
        np.maximum.at(covered, pixel, amount[hit])
        nearest[pixel] = hit
    return covered, nearest


def blurred(values: Pixels | Floats, radius: float) -> Pixels:
    """Of values in 0..1, to 8 bits."""
    image = Image.fromarray((values * 255 + 0.5).astype(np.uint8)).filter(ImageFilter.GaussianBlur(radius))
    return np.asarray(image, np.float32) / np.float32(255)


def image_of(pixels: Pixels) -> Image.Image:
    return Image.fromarray((np.clip(pixels, 0, 1) * 255 + 0.5).astype(np.uint8))
