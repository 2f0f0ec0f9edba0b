"""What an edited site says of itself, so that nobody takes it for the cluster as it was read."""

from contextlib import suppress

from ..core.errors import InputError
from ..core.sources import display_name
from .lines import slurm_lines
from .load import load_site
from .model import Site

EDITED = "This site was edited"
MOST_LINES = 8
_HISTORY = ("reservations", "outages")  # these have no lines of configuration


def edits_of(site: Site) -> list[str]:
    return [note for note in site.notes.understood if note.startswith(EDITED)]


def as_edited(site: Site, source: str, correction: bool = False) -> Site:
    """`site` was made from `source`. It is a what-if, unless it is a `correction` of the real site.

    What was understood of the former's files gives way to what has changed since.
    """
    former, notes = load_site(source), site.notes
    if not _alike(site, former):
        lines = slurm_lines(former.but(name=site.name), site)
        changes = [line.strip("# .") for line in lines if not line.startswith("# In ")]
        changes += [f"its {key}" for key in _HISTORY if getattr(site, key) != getattr(former, key)]
        more = len(changes) - MOST_LINES
        said = "; ".join(changes[:MOST_LINES] + [f"and {more:,} more"] * (more > 0))
        note = f"{EDITED} from {display_name(source)}{': ' * bool(said)}{said}."
        own = [each for each in notes.understood if each not in former.notes.understood]
        understood = tuple(dict.fromkeys((*edits_of(former), note, *own)))
        real = former.notes.edited_from or source
        notes = notes.model_copy(update={"understood": understood, "edited_from": real})
    site = site.but(notes=notes)
    if correction or ((original := original_of(site)) and _alike(site, original)):
        return site.but(notes=notes.model_copy(update={"edited_from": ""}))
    return site


def original_of(site: Site) -> Site | None:
    """The real site that a what-if was edited from, unless the library lacks it."""
    with suppress(InputError):
        return load_site(site.notes.edited_from) if site.notes.edited_from else None
    return None


def _alike(site: Site, other: Site) -> bool:
    return site.but(name=other.name, notes=other.notes) == other
