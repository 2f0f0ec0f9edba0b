"""The options that name a site, and try changes to it."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from ...core.errors import InputError, blaming
from ...core.quantities import Range, read
from ...core.scenario import Choices, Option, Unit, Value
from ...sites.changes import parse_limits, parse_nodes, with_limits, with_nodes
from ...sites.edits import original_of
from ...sites.load import load_site
from ...sites.model import Site
from ..scheduling import SITE_DEPTHS, SITE_POLICY
from .cap import EVERY, CapOptions

# Option -> the part of a site that it overrides, and the setting there.
OVERRIDES = {
    **{
        f"weight_{name}": ("priority", name)
        for name in ("age", "fairshare", "job_size", "partition", "qos")
    },
    "half_life": ("priority", "half_life"),
    **{
        name: ("scheduling", name)
        for name in ("bf_interval", "bf_window", "bf_resolution", "bf_max_job_test")
    },
}
WHAT_IFS = ("add_nodes", "limits", *OVERRIDES)
# These describe the machine or the estimates, which a site does itself.
NOT_WITH_A_SITE = (
    *("machine", "topology", "cabinet", "fso", "io_nodes", "io_at", "io_share", "traffic"),
    *("predictor", "backfill_order"),
)


def _on_site(scenario: "SiteOptions") -> bool:
    return scenario.on_site


def _what_if(label: str, help: str, group: str = "Site") -> Option:
    backfills = label.startswith("Backfill")
    return Option(
        label,
        help,
        group,
        applies=lambda s: s.on_site and (s.policy == SITE_POLICY or not backfills),
        placeholder="the site's",
        advanced=True,
    )


def _weight(label: str, setting: str) -> Option:
    return _what_if(f"{label} weight", f"Slurm's PriorityWeight{setting}.")


Weight = Annotated[int | None, Field(ge=0, lt=2**32)]


class SiteOptions(CapOptions):
    file_options = ("source", "site")

    site: Annotated[
        str | None,
        Field(min_length=1),
        Option(
            "Site",
            "A cluster's nodes and rules: a folder or zip of Slurm's files, a slurm.conf, or a "
            "site TOML.",
            "Site",
            placeholder="none",
        ),
    ] = None
    add_nodes: Annotated[
        str | None,
        Option(
            "Add nodes",
            "PARTITION:N adds copies of that partition's commonest node, as in cpu:2. Describe "
            "other hardware as in gpu:2/cpus=64/memory=512G/gpus=a100:8. A negative number retires "
            "some.",
            "Site",
            applies=_on_site,
            placeholder="none",
        ),
    ] = None
    limits: Annotated[
        str | None,
        _what_if(
            "Limits",
            "Other limits and shares, parted by spaces: qos/normal.max_tres_per_user/cpu=256 "
            "partition/cpu.max_time=2d account/physics.shares=40. The value none lifts a limit.",
        ),
    ] = None
    weight_age: Annotated[Weight, _weight("Age", "Age")] = None
    weight_fairshare: Annotated[Weight, _weight("Fair-share", "Fairshare")] = None
    weight_job_size: Annotated[Weight, _weight("Job size", "JobSize")] = None
    weight_partition: Annotated[Weight, _weight("Partition", "Partition")] = None
    weight_qos: Annotated[Weight, _weight("QOS", "QOS")] = None
    half_life: Annotated[
        str | None,
        Unit("minutes"),
        _what_if("Half-life", "How fast fair share forgets past use, as in 7d."),
    ] = None
    bf_interval: Annotated[
        str | None,
        Unit("duration"),
        _what_if("Backfill interval", "The time between backfill passes, as in 30s."),
    ] = None
    bf_window: Annotated[
        str | None,
        Unit("minutes"),
        _what_if(
            "Backfill window",
            "How far ahead backfill plans, as in 2d. As in Slurm, a bare number is minutes.",
        ),
    ] = None
    bf_resolution: Annotated[
        str | None,
        Unit("duration"),
        _what_if("Backfill resolution", "What planned times are rounded to, as in 60s."),
    ] = None
    bf_max_job_test: Annotated[
        int | None,
        Field(ge=1, le=10**6),
        _what_if("Backfill depth", "How many jobs a backfill pass tries: bf_max_job_test."),
    ] = None

    @model_validator(mode="before")
    @classmethod
    def _bring_own_scheduler(cls, values: Any) -> Any:
        own = isinstance(values, Mapping) and values.get("site")
        return {"policy": SITE_POLICY, **values} if own else values

    @field_validator("add_nodes", "limits")
    @classmethod
    def _check_changes(cls, text: str | None, info: ValidationInfo) -> str | None:
        parse = parse_limits if info.field_name == "limits" else parse_nodes
        return text if str(text).lower() != "none" and parse(text) else None

    @field_validator("half_life", "bf_interval", "bf_window", "bf_resolution")
    @classmethod
    def _check_length(cls, text: str | None, info: ValidationInfo) -> str | None:
        if text is not None:
            cls._seconds(str(info.field_name), text)
        return text

    @model_validator(mode="after")
    def _check_site(self) -> Self:
        options, usual = self.options(), type(self).model_fields
        if not self.site:
            if self.caps.keys() - {EVERY}:
                raise InputError(
                    "A walltime cap by partition needs a site. Choose one, or give one cap for all "
                    "jobs, as in 2d.",
                    "max_time",
                )
            for name in ("policy",) * (self.policy == SITE_POLICY) + WHAT_IFS:
                if getattr(self, name) is not None:
                    what = "The policy slurm" if name == "policy" else options[name].label
                    raise InputError(f"{what} needs a site. Choose one, or clear that.", name)
        elif self.on_site:
            for name in NOT_WITH_A_SITE:
                if getattr(self, name) != usual[name].default:
                    raise InputError(
                        f"A site has its own nodes and plans by time limits, so it takes no "
                        f"{options[name].label.lower()}. Clear that, or the site.",
                        name,
                    )
            if self.policy == "adaptive":
                raise InputError("A site's jobs keep their sizes. Choose another policy.", "policy")
        return self

    @property
    def on_site(self) -> bool:
        """The recorded schedule is not simulated, so a site has no say in it."""
        return self.site is not None and not self.repeats

    def _stored_site(self) -> Site | None:
        with suppress(InputError):  # the run says why
            return load_site(str(self.site)) if self.on_site else None
        return None

    @property
    def on_edited_site(self) -> bool:
        """Whether the site itself is a what-if."""
        return bool((site := self._stored_site()) and site.notes.edited_from)

    @property
    def real_site(self) -> str | None:
        """The site, or the one that it was edited from, if that is at hand."""
        site = self._stored_site()
        return site.notes.edited_from if site and original_of(site) else self.site

    def repeats_site(self, name: str) -> bool:
        """Whether a what-if only sets what the site has already."""
        if name in WHAT_IFS and (site := self._stored_site()):
            with suppress(InputError):
                others = dict.fromkeys(each for each in WHAT_IFS if each != name)
                return self.replace(**others).changed(site) == site
        return False

    def applies(self, name: str) -> bool:
        return super().applies(name) and not (self.on_site and name in NOT_WITH_A_SITE)

    def offered(self, name: str) -> Choices:
        choices = dict(super().offered(name))
        if name == "policy":
            del choices["adaptive" if self.site else SITE_POLICY]
        if self.called(name, "fifo") != "fifo":
            choices["fifo"] = "The site's own priority. Links and commands spell it fifo."
        return choices

    def called(self, name: str, choice: str) -> str:
        own = self.on_site and self.policy in SITE_DEPTHS
        return (
            "priority"
            if own and (name, choice) == ("order", "fifo")
            else super().called(name, choice)
        )

    def settings(self) -> dict[str, Value]:
        """With a site, the default policy is the site's own."""
        settings = super().settings()
        if self.site:
            settings["policy"] = self.policy
            if self.policy == SITE_POLICY:
                del settings["policy"]
        return settings

    def replace(self, **changes: Any) -> Self:
        """A site comes and goes with its own scheduler, unless another policy was chosen."""
        if "site" in changes and "policy" not in changes:
            had, has = bool(self.site), bool(changes["site"])
            if had != has and self.policy == (SITE_POLICY if had else "easy"):
                changes["policy"] = None
        return super().replace(**changes)

    def changed(self, site: Site) -> Site:
        """The site, with this scenario's what-ifs."""
        for option, (part, name) in OVERRIDES.items():
            if (value := getattr(self, option)) is not None:
                value = self._seconds(option, value) if isinstance(value, str) else value
                site = site.but(**{part: getattr(site, part).model_copy(update={name: value})})
        with blaming("limits"):
            site = with_limits(site, parse_limits(self.limits))
        with blaming("add_nodes"):
            return with_nodes(site, parse_nodes(self.add_nodes))

    @classmethod
    def _seconds(cls, option: str, text: str) -> float:
        within = Range(0 if option == "half_life" else 1, 1e10)
        return read(text, cls.unit_of(option), cls.options()[option].label, within, option)
