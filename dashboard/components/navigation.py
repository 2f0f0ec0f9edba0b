"""The list of pages, and the bar at the top of each. Its menus are in dash/navigation.js."""

from collections.abc import Callable
from importlib import resources
from typing import NamedTuple

import dash
from dash.development.base_component import Component
from flask import render_template_string, request


class Entry(NamedTuple):
    about: str
    sidebar: str = "Settings"  # on the button that unfolds it in a narrow window; "" for none


# Every page by its name, in its group. A group of one is a plain link.
GROUPS = {
    "Labs": {
        "batch": Entry("Replay a job log on a cluster, mesh or torus"),
        "workflow": Entry("Plan a graph of tasks onto processors"),
        "buffer": Entry("Fill a telescope’s buffer, and size it"),
        "convex": Entry("Place jobs around their I/O nodes"),
        "feedback": Entry("Feed tasks to processors of unknown speed"),
    },
    "Studies": {
        "plan": Entry("What to buy or change, in a brief with ranges", sidebar="Baseline"),
        "history": Entry("What a log says really happened"),
        "compare": Entry("Two runs side by side, and who gains"),
        "sweep": Entry("Try many settings, or find the least that will do"),
        "tune": Entry("Find better settings, and test them on later jobs"),
        "papers": Entry("Published results beside ours", sidebar="Contents"),
    },
    "Teaching": {
        "learn": Entry("Lessons, and a game of scheduling", sidebar=""),
        "moments": Entry("Your bookmarks, as a talk", sidebar="List"),
    },
    "Library": {"library": Entry("Your logs and sites, and the samples", sidebar="Files")},
}
_ENTRIES = {name: entry for group in GROUPS.values() for name, entry in group.items()}
_TEMPLATE = (resources.files(__package__) / "masthead.html").read_text("utf-8")


def add_page(name: str, layout: Callable[..., Component], path: str = "") -> None:
    """It needs an entry in GROUPS. The path defaults to the name."""
    title = name.capitalize()
    about = _ENTRIES[name]._asdict()
    dash.register_page(
        name, path or f"/{name}", name=title, title=f"{title} · SchedScope", layout=layout, **about
    )


def masthead() -> str:
    """For the page that is being requested. As plain HTML it shows before Dash has started, and
    with plain links each page starts afresh and the browser's own history serves."""
    pages = {name: dash.page_registry[name] for name in _ENTRIES}
    here = next((page for page in pages.values() if page["path"] == request.path), None)
    groups = {title: [pages[name] for name in group] for title, group in GROUPS.items()}
    return render_template_string(_TEMPLATE, groups=groups, here=here)
