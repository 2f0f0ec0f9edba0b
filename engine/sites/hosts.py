"""Lists of nodes as Slurm writes them, such as `cpu[01-04,09],gpu2`."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import groupby

from ClusterShell.NodeSet import RESOLVER_NOGROUP, NodeSet
from ClusterShell.RangeSet import RangeSet

from ..core.errors import InputError
from ..traces.readers.hosts import MAX_HOSTS, count_hosts, split_hosts


@lru_cache(maxsize=4096)
def expand(hosts: str) -> tuple[str, ...]:
    if not hosts:
        return ()
    if re.fullmatch(r"[A-Za-z][\w.-]{0,60}", hosts, re.ASCII):  # outputs have many thousands
        return (hosts,)
    parts = split_hosts(hosts)
    if not sum(map(count_hosts, parts or [hosts])) <= MAX_HOSTS:
        raise InputError(
            f"'{hosts[:80]}' is not a list of at most {MAX_HOSTS:,} nodes. Write one like "
            "cpu[01-08],gpu1."
        )
    names = (name for part in parts for name in NodeSet(part, resolver=RESOLVER_NOGROUP))
    return tuple(dict.fromkeys(names))


def expand_if_able(hosts: str) -> tuple[str, ...]:
    """Nothing for a file's name, or a list that was cut short."""
    with suppress(InputError):
        return expand(hosts)
    return ()


def natural(name: str) -> list[str | int]:
    """The order in which Slurm keeps its nodes: cpu2 comes before cpu10."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split("([0-9]+)", name))]


def fold(names: Iterable[str]) -> str:
    """One list that expands in Slurm's order. Only each name's last number is folded."""
    parts = []
    for (stem, ending), alike in groupby(sorted(dict.fromkeys(names), key=natural), _around_number):
        run = list(alike)
        # In pieces, since one name's ranges may be only so long.
        for piece in (run[at : at + 2000] for at in range(0, len(run), 2000)):
            numbers = RangeSet()
            numbers.update({name[len(stem) : len(name) - len(ending)] for name in piece} - {""})
            folded = f"{stem}[{numbers}]{ending}"
            parts += [folded] if len(piece) > 1 and list(expand(folded)) == piece else piece
    return ",".join(parts)


def _around_number(name: str) -> tuple[str, str]:
    stem = re.sub("[^0-9]+$", "", name)
    return stem.rstrip("0123456789"), name[len(stem) :]
