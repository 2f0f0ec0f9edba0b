"""The package's public interface, as plain values that can be stored and compared."""

import inspect

import dash
import typer

import schedscope as ss
from schedscope import gym
from schedscope.cli import build
from schedscope.dashboard.app import create_app
from schedscope.engine.labs import all_labs


def _arguments(function):
    """In order: `name` if it is required, `name=default`, or with `*` first if keyword-only."""
    marks = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**", "KEYWORD_ONLY": "*, "}
    return [
        marks.get(each.kind.name, "")
        + each.name
        + ("" if each.default is each.empty else f"={each.default!r}")
        for each in inspect.signature(function).parameters.values()
    ]


def _members(cls):
    ours = [base for base in cls.__mro__ if base.__module__.startswith("schedscope")]
    for name in {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}:
        if not name.startswith("_"):
            yield name, inspect.getattr_static(cls, name, None)


def python_names():
    """Each function and method with its arguments, and each other name with None."""
    found = {}
    public = {name: getattr(ss, name) for name in ss.__all__}
    public |= {f"gym.{name}": getattr(gym, name) for name in gym.__all__}
    for name, value in public.items():
        members = _members(value) if inspect.isclass(value) else ()
        for path, each in [(name, value), *((f"{name}.{key}", each) for key, each in members)]:
            found[path] = _arguments(each) if inspect.isfunction(each) else None
    return dict(sorted(found.items()))


def flags():
    commands = typer.main.get_command(build()).commands
    return {
        name: sorted(
            flag
            for parameter in command.params
            for flag in (*parameter.opts, *parameter.secondary_opts)
            if flag.startswith("-")
        )
        for name, command in commands.items()
    }


def routes():
    rules = create_app().server.url_map.iter_rules()
    served = [
        f"{method} {rule.rule}"
        for rule in rules
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.rule.startswith("/api/")
    ]
    return sorted([*served, *(f"GET {page['path']}" for page in dash.page_registry.values())])


def labs():
    """Links leave out defaults, so a default is part of every stored link."""
    return {
        lab.name: {
            "defaults": {
                name: field.default
                for name, field in lab.scenario_type.model_fields.items()
                if not field.is_required()
            },
            "choices": {
                name: list(option.allowed())
                for name, option in lab.scenario_type.options().items()
                if option.choices
            },
            "samples": list(lab.samples),
            "metrics": list(lab.metrics),
        }
        for lab in all_labs()
    }


def interface():
    return {"python": python_names(), "flags": flags(), "routes": routes(), "labs": labs()}
