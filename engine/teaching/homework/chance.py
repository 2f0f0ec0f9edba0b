"""Chance that follows from a secret seed, and is the same in every version of Python."""

import hmac
import json
import random
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def token(seed: str, *purpose: object) -> str:
    """It tells nothing of the seed, nor of the token for another purpose."""
    return hmac.new(seed.encode(), json.dumps(purpose).encode(), "sha256").hexdigest()[:16]


class Chance:
    """Python promises the sequence of `random()` alone, so all else is made from that."""

    def __init__(self, seed: str, *purpose: object) -> None:
        self._next = random.Random(int(token(seed, *purpose), 16)).random

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self._next()

    def pick(self, items: Sequence[T]) -> T:
        return items[int(len(items) * self._next())]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._next())
