"""The last few of something, in memory."""

import threading
from collections.abc import Callable, Hashable
from operator import itemgetter
from typing import Generic, TypeVar

from cachetools import LRUCache

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

LARGEST_SHARE = 0.6


class Recent(Generic[K, V]):
    """An LRU cache for several threads: at most `count` values, of at most `capacity` in all.

    A huge value counts as only part of that, so that it is kept, and small ones fit beside it.
    """

    def __init__(self, count: int, capacity: int = 1) -> None:
        self._count, self._capacity = count, capacity
        # Sizes are scaled by the count, to stay whole.
        self._kept: LRUCache[K, tuple[V, int]] = LRUCache(count * capacity, itemgetter(1))
        self._lock = threading.Lock()

    def get(self, key: K) -> V | None:
        with self._lock:
            return self._kept.get(key, (None,))[0]

    def put(self, key: K, value: V, size: int = 0) -> None:
        weight = max(self._capacity, self._count * min(size, int(LARGEST_SHARE * self._capacity)))
        with self._lock:
            self._kept[key] = value, weight

    def forget(self, unwanted: Callable[[K], bool]) -> None:
        with self._lock:
            for key in list(filter(unwanted, self._kept)):
                del self._kept[key]
