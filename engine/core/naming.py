"""Telling inputs apart. A file in the library is its content, whatever it is called."""

from collections import Counter
from collections.abc import Iterable

from . import library
from .sources import display_name


def identity(source: str) -> str:
    """Equal for two names of one input."""
    reference = library.REFERENCE.fullmatch(source)
    return reference["digest"] if reference else source


def told_apart(sources: Iterable[str]) -> dict[str, str]:
    """A name for each, which no other input among them has. A folder is never shown."""
    spellings = list(sources)
    names = {identity(source): display_name(source) for source in spellings}
    shared = Counter(names.values())
    alike = [key for key, name in names.items() if shared[name] > 1]
    entries = [entry for key in alike if (entry := library.find(key))]
    titles = library.titles(entries)  # as in the menu of inputs
    for entry in entries:  # only the date is taken, since the name given may be a pseudonym
        names[entry.digest] += titles[entry.reference].removeprefix(entry.name)
    seen: Counter[str] = Counter()
    for key, name in names.items():
        seen[name] += 1
        if seen[name] > 1:
            names[key] = f"{name} (file {seen[name]})"
    return {source: names[identity(source)] for source in spellings}
