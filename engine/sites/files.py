"""Picking out the files that describe a site, from a folder, a zip or a handful of files."""

import io
import os
import posixpath
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache, partial
from itertools import groupby
from pathlib import Path
from typing import IO

from ..core.errors import InputError
from ..core.units import size_in_bytes
from ..tables.content import Content, text_content
from ..tables.unpack import check_expansion, explaining_damage, packer_of
from .readers.includes import configure
from .readers.notes import some
from .readers.record import Record
from .readers.syntax import kind_of

MOST_BYTES, MOST_FILES, MOST_LEVELS = 200 * 10**6, 5000, 5
_OPENING = 2**18
_CONFS = ("slurm.conf", "gres.conf", "topology.conf")
_HIDDEN = re.compile(r"(^|/)(__MACOSX/|\.)")
_SPARE = re.compile(r"(~|\.(bak|old|orig|save|example|rpm\w+|dpkg-\w+))$", re.IGNORECASE)

Opener = Callable[[], IO[bytes]]
Stamps = tuple[tuple[str, Path, int, int], ...]  # each file with its size and time


@dataclass
class SiteFiles:
    """The files that matter, by their names below the folder that holds them all."""

    data: dict[str, bytes] = field(default_factory=dict)
    outputs: list[tuple[str, Content]] = field(default_factory=list)  # each with its kind
    confs: dict[str, list[Record]] = field(default_factory=dict)  # with their includes
    ignored: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)  # of those in `data`, if they lie in a folder

    @property
    def saved(self) -> Content | None:
        """A site TOML, which is then the only file."""
        return next((content for kind, content in self.outputs if kind == "site"), None)

    @cached_property
    def packed(self) -> bytes:
        """One file that is the same for the same content, however that arrived."""
        if self.saved:
            return next(iter(self.data.values()))
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:  # compressed bytes vary with zlib
            for name in sorted(self.data):
                member = zipfile.ZipInfo(name)
                member.create_system = 3
                archive.writestr(member, self.data[name])
        return buffer.getvalue()


def from_path(path: Path) -> SiteFiles:
    """A slurm.conf brings the gres.conf, the topology.conf and the includes that lie beside it."""
    if path.is_dir():
        return _from_disk(_stamped(_walk(path)), path.name or ".")
    name = _tidy(path.name)
    if _Upload({name: partial(_open, path)}, name).kind(name) != "slurm.conf":
        return _from_disk(_stamped([(name, path)]), name, unzip=True)
    return _from_disk(_stamped([*_walk(path.parent, strict=False), (name, path)]), name, main=name)


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _stamped(files: Iterable[tuple[str, Path]]) -> Stamps:
    stats = ((name, path.absolute(), path.stat()) for name, path in files)
    return tuple((name, path, each.st_size, each.st_mtime_ns) for name, path, each in stats)


@lru_cache(maxsize=4)
def _from_disk(stamps: Stamps, title: str, unzip: bool = False, main: str = "") -> SiteFiles:
    paths = {name: path for name, path, _, _ in stamps}
    openers: dict[str, Opener] = {name: partial(_open, path) for name, path in paths.items()}
    with _unzipped(openers) if unzip else nullcontext(_Upload(openers, title)) as upload:
        if main:
            beside = {n: n for n in _CONFS[1:] if n in openers and upload.kind(n) == n}
            files = _take(upload, {main: "slurm.conf"} | beside)
        else:
            files = _choose(upload)
    files.paths = [] if unzip else [str(paths[name]) for name in files.paths]
    return files


def from_bytes(files: Mapping[str, bytes]) -> SiteFiles:
    with _unzipped({name: partial(io.BytesIO, data) for name, data in files.items()}) as upload:
        return _choose(upload)


@contextmanager
def among(paths: Mapping[str, Path]) -> Iterator[tuple[SiteFiles | None, dict[str, Opener]]]:
    """The site among files that may describe none, and the files that are no part of it."""
    with ExitStack() as stack:
        try:
            openers: dict[str, Opener] = {n: partial(_open, path) for n, path in paths.items()}
            upload = stack.enter_context(_unzipped(openers))
            has_site = any(map(upload.kind, upload.openers))
        except InputError:
            if len(paths) > 1:
                raise
            has_site = False  # the reader of logs says what is wrong with it
        files = _choose(upload) if has_site else None
        with explaining_damage(some(paths), "zip"):
            yield files, {name: upload.openers[name] for name in (files.ignored if files else ())}


def _walk(folder: Path, strict: bool = True) -> Iterator[tuple[str, Path]]:
    """Level by level, so that the limit cuts off only the deepest files."""
    level, seen = [folder], 0
    for depth in range(MOST_LEVELS):
        paths = []
        for each in level:
            with suppress(OSError):
                paths += sorted(path for path in each.iterdir() if path.name[0] != ".")
            if seen + len(paths) > MOST_FILES:
                break
        if (seen := seen + len(paths)) > MOST_FILES and depth:
            return
        if seen > MOST_FILES and strict:
            raise _too_many(folder.name)
        for path in filter(os.path.isfile, paths):
            yield _tidy(path.relative_to(folder).as_posix()), path
        level = list(filter(os.path.isdir, paths))


def _too_many(name: str) -> InputError:
    return InputError(f"'{name}' holds over {MOST_FILES:,} files. Give only the site's own.")


def _tidy(name: str) -> str:
    name = name.replace("\\", "/").encode(errors="replace").decode()
    return posixpath.normpath("/" + re.sub(r"[\x00-\x1f]", "_", name)[-300:]).lstrip("/") or "file"


@contextmanager
def _unzipped(given: Mapping[str, Opener]) -> Iterator["_Upload"]:
    """A zip among the files stands for its members."""
    openers: dict[str, Opener] = {}
    with ExitStack() as stack:
        for name, opener in given.items():
            with _opened(opener, name) as file:
                zipped, size = packer_of(file.read(8))[0] == "zip", file.seek(0, os.SEEK_END)
            if not zipped:
                openers[_tidy(name)] = opener
                continue
            with explaining_damage(name, "zip"):
                archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(opener())))
            members = [item for item in archive.infolist() if not item.filename.endswith("/")]
            if len(members) > MOST_FILES:
                raise _too_many(name)
            check_expansion(sum(item.file_size for item in members), size, name)
            openers |= {_tidy(item.filename): partial(archive.open, item) for item in members}
        yield _Upload(openers, some(given))


def _opened(opener: Opener, name: str) -> IO[bytes]:
    try:
        return opener()
    except OSError as error:
        raise InputError(f"Cannot read '{name}': {error.strerror}. Check the file.") from None


@dataclass
class _Upload:
    openers: dict[str, Opener]
    title: str
    refusals: list[InputError] = field(default_factory=list)

    def unpacked(self, name: str, most: int) -> bytes:
        with explaining_damage(name, "zipped"), _opened(self.openers[name], name) as file:
            packer, opener = packer_of(file.read(8))
            size = file.seek(0, os.SEEK_END) if packer not in ("plain", "zip") else 0
            file.seek(0)
            with explaining_damage(name, "zipped" if packer == "plain" else packer):
                data: bytes = (opener(file, "rb") if size else file).read(most)
        check_expansion(len(data), size or len(data), name)
        return data

    def kind(self, name: str) -> str | None:
        """Only the opening is read, since a job log of any size may lie among the files."""
        try:
            opening = self.unpacked(name, _OPENING)
        except InputError as error:
            if isinstance(error.__context__, PermissionError) and len(self.openers) > 1:
                return None  # as slurmdbd.conf is, to all but Slurm's own user
            raise
        try:
            return kind_of(text_content(opening, name))
        except InputError as error:
            self.refusals.append(error)
            return None


def _choose(upload: _Upload) -> SiteFiles:
    """The site is in the highest folders that have any of its files, apart from slurm.conf."""
    shown = [name for name in upload.openers if not _HIDDEN.search(name)] or list(upload.openers)
    # The copies that editors and package managers leave count only without their originals.
    spare = {
        name for name in shown if (own := _SPARE.sub("", name)) != name and own in upload.openers
    }
    names = sorted((name.count("/"), name) for name in shown if name not in spare)
    kinds: dict[str, str] = {}
    for _, level in groupby(names, key=lambda pair: pair[0]):
        wanted = [name for _, name in level]
        if kinds:
            wanted = [name for name in wanted if posixpath.basename(name) in _CONFS]
        found = {name: kind for name in wanted if (kind := upload.kind(name))}
        _require_one_site(found, upload.title)
        kinds |= found
        if "slurm.conf" in kinds.values():
            break
    if not kinds and len(shown) == 1 and shown[0].lower().endswith(".toml"):
        kinds = {shown[0]: "site"}  # its reader says what is wrong with it
    if not kinds:
        if len(upload.openers) == 1 and upload.refusals:
            raise upload.refusals[0]
        raise InputError(
            f"Nothing in '{upload.title}' describes a site. Give slurm.conf, the output of "
            "`scontrol show nodes`, or a site TOML. `schedscope site --help` shows how to gather "
            "them."
        )
    saved = [name for name, kind in kinds.items() if kind == "site"]
    if len(saved) < len(kinds):  # a site that was saved beside the files that it was read from
        kinds = {name: kind for name, kind in kinds.items() if kind != "site"}
    elif len(saved) > 1:
        raise InputError(f"'{upload.title}' holds several sites ({some(saved)}). Choose one.")
    return _take(upload, kinds, sorted(shown))


def _require_one_site(kinds: dict[str, str], title: str) -> None:
    for kind in set(kinds.values()):
        folders = sorted({posixpath.dirname(name) for name in kinds if kinds[name] == kind})
        if len(folders) > 1:
            raise InputError(f"'{title}' holds several sites ({some(folders)}). Choose one.")


def _take(upload: _Upload, kinds: dict[str, str], offered: Sequence[str] = ()) -> SiteFiles:
    top = posixpath.commonpath([posixpath.dirname(name) for name in kinds])
    inside = {name[len(top) :].lstrip("/"): name for name in upload.openers}
    inside = {short: name for short, name in inside.items() if posixpath.join(top, short) == name}
    kinds = {short: kinds[name] for short, name in inside.items() if name in kinds}
    data: dict[str, bytes] = {}

    @cache
    def read(name: str) -> Content:
        data[name] = upload.unpacked(inside[name], MOST_BYTES + 1)
        if sum(map(len, data.values())) > MOST_BYTES:
            raise InputError(
                f"With '{name}', the site's files pass the limit of {size_in_bytes(MOST_BYTES)}. "
                "Export a shorter period."
            )
        # An included file may be empty.
        return text_content(data[name], name) if data[name].strip() else Content(name, "text")

    files = SiteFiles()
    used = [name for name in sorted(kinds) if kinds[name] not in _CONFS]
    files.outputs = [(kinds[name], read(name)) for name in used]
    for kind in _CONFS:
        others = [name for name in inside if kinds.get(name, kind) == kind]
        roots = [name for name in sorted(kinds) if kinds[name] == kind]
        configuration = configure(roots, kind, others, read)
        files.confs[kind] = configuration.records
        used += configuration.files
    files.data = {name: data[name] for name in used}
    files.paths = [inside[name] for name in files.data]
    files.ignored = sorted(set(offered) - set(files.paths))
    return files
