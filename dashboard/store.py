"""Where finished runs are stored: in files, or in a Redis that several servers share."""

import os
from typing import Any

from flask_caching.backends import RedisCache

from ..engine.core.errors import InputError
from ..engine.core.store import LIFETIME, Files, Store

BYTES_ON_DISK = 1_000_000_000
PATIENCE = 1.0  # seconds of silence from Redis
PREFIX = "schedscope:"


class Redis:
    rest = 30.0

    def __init__(self, url: str) -> None:
        try:
            import redis
            from redis.backoff import NoBackoff
            from redis.retry import Retry

            # One more try, for a connection that a restart of Redis has closed.
            retry = Retry(NoBackoff(), 1, (redis.ConnectionError,))
            self._client = redis.Redis.from_url(
                url, socket_timeout=PATIENCE, socket_connect_timeout=PATIENCE, retry=retry
            )
        except (ImportError, ValueError) as error:
            raise InputError(
                f"Cannot use SCHEDSCOPE_REDIS_URL: {error}. It needs a redis:// address and the "
                "redis extra: pip install '.[redis]'."
            ) from None
        self._cache = RedisCache(self._client, key_prefix=PREFIX, default_timeout=LIFETIME)

    def get(self, key: str) -> Any:
        return self._cache.get(key)

    def set(self, key: str, value: bytes) -> None:
        self._cache.set(key, value)

    def forget(self, digest: str) -> None:
        for key in self._client.scan_iter(f"{PREFIX}*{digest}*"):
            self._client.delete(key)


def run_store() -> Store:
    url = os.environ.get("SCHEDSCOPE_REDIS_URL")
    return Store(Redis(url) if url else Files("cache", BYTES_ON_DISK))
