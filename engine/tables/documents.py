"""JSON and XML, with bounded nesting."""

import json
import re
from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import ElementTree
from defusedxml.common import DefusedXmlException

from ..core.errors import InputError
from .content import Content
from .names import key

MAX_DEPTH = 64
_GAP = re.compile(r"(?:\s|//.*)*+")


def parse_json(content: Content) -> Any:
    """The document. Several in a row, as in JSON Lines, come back as one list."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        if len(found) < len(pairs):
            name = next(name for name, _ in pairs if found.pop(name, pairs) is pairs)
            raise InputError(
                f"'{content.name}' gives the key '{name[:80]}' twice in one object. Keep one."
            )
        return found

    def skip_gap(position: int) -> int:
        gap = _GAP.match(content.text, position)
        return gap.end() if gap else position

    decoder = json.JSONDecoder(object_pairs_hook=unique, strict=False)
    documents = []
    position = skip_gap(0)
    try:
        while position < len(content.text):
            document, end = decoder.raw_decode(content.text, position)
            documents.append(document)
            position = skip_gap(end)
    except RecursionError:
        raise _too_deep(content) from None
    except json.JSONDecodeError as error:
        if error.pos >= len(content.text.rstrip()) or error.msg.startswith("Unterminated"):
            raise InputError(
                f"The JSON in '{content.name}' is cut short. Export or copy it again."
            ) from None
        comma = content.text[: error.pos].rstrip().endswith(",") and content.text[error.pos] in "]}"
        cause = "a comma after the last item" if comma else error.msg.lower()
        raise InputError(
            f"'{content.name}' is not valid JSON at line {error.lineno}, column {error.colno}: "
            f"{cause}. Correct it there."
        ) from None
    except InputError:
        raise
    except ValueError:
        raise InputError(f"'{content.name}' has a number with too many digits. Fix it.") from None
    _check_depth(documents, content)
    return documents[0] if len(documents) == 1 else documents


def parse_xml(content: Content) -> Element:
    """The root element. Tags lose their namespace, and entity definitions are refused."""
    parser = ElementTree.DefusedXMLParser(target=_ShallowTree(content))
    text = content.text.lstrip()
    try:
        for start in range(0, len(text), 2**16):
            parser.feed(text[start : start + 2**16])
        root: Element = parser.close()
    except ParseError as error:
        raise InputError(
            f"'{content.name}' is not valid XML, or is cut short: {error}. Correct it there."
        ) from None
    except DefusedXmlException:
        raise InputError(
            f"'{content.name}' defines XML entities, which are not read. Remove its DOCTYPE."
        ) from None
    return root


def member(document: Any, *aliases: str) -> Any:
    """An object's value under the first alias that it has, however spelled; else None."""
    if not isinstance(document, dict):
        return None
    for alias in aliases:
        if alias in document:
            return document[alias]
    spelled = {key(name): value for name, value in document.items()}
    return next((spelled[key(alias)] for alias in aliases if key(alias) in spelled), None)


class _ShallowTree(TreeBuilder):
    def __init__(self, content: Content) -> None:
        super().__init__()
        self._content = content
        self._depth = 0

    def start(self, tag: Any, attrs: dict[str, str], /) -> Element:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise _too_deep(self._content)
        return super().start(tag.rpartition("}")[2], attrs)

    def end(self, tag: str, /) -> Element:
        self._depth -= 1
        return super().end(tag.rpartition("}")[2])


def _check_depth(level: list[Any], content: Content) -> None:
    for _ in range(MAX_DEPTH):
        level = [
            child
            for item in level
            if isinstance(item, dict | list)
            for child in (item.values() if isinstance(item, dict) else item)
            if isinstance(child, dict | list)
        ]
    if level:
        raise _too_deep(content)


def _too_deep(content: Content) -> InputError:
    return InputError(
        f"'{content.name}' is nested deeper than the limit of {MAX_DEPTH} levels. "
        "Check that it is the right file."
    )
