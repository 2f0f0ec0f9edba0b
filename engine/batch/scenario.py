"""The options of a batch run, and the branches at which some of them change."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import field_validator, model_validator

from ..core.errors import InputError, blaming
from ..core.scenario import Option
from ..sites.changes import renamed
from ..sites.load import SITES, load_site
from ..sites.pseudonyms import Names, names_for
from ..traces.trace import Trace
from .branches import parse_branches, phase_at, spell_branches
from .options.cap import renamed_caps
from .options.communication import CommunicationOptions


class BatchScenario(CommunicationOptions):
    lab: ClassVar[str] = "batch"

    branch: Annotated[
        str | None,
        Option(
            "Branch",
            "Settings that change during the run, as in 3600:policy=fcfs,fso=4.",
            "Branch",
            placeholder="none",
            advanced=True,
        ),
    ] = None

    @field_validator("branch")
    @classmethod
    def _spell_branch(cls, text: str | None) -> str | None:
        return spell_branches(parse_branches(text)) or None

    @model_validator(mode="after")
    def _check_branches(self) -> Self:
        with blaming("branch", "In the branch: "):
            self.phases()
        return self

    @model_validator(mode="after")
    def _check_recorded(self) -> Self:
        if any(settings.repeats for _, settings in self.phases()[1:]):
            raise InputError(
                "A run can branch away from the recorded schedule, but cannot change anything and "
                "keep to it. Give the branch another policy.",
                "branch",
            )
        if self.repeats and self.site and len(self.phases()) > 1:
            raise InputError(
                "A site cannot take over from the recorded schedule. Branch from its own policy, "
                "or clear the site.",
                "branch",
            )
        for name in ("load", "resample", "demand", "maintenance", "mtbf", "max_time"):
            if self.repeats and name in self.settings():
                raise InputError(
                    f"The recorded schedule is what really happened, so it takes no "
                    f"{self.options()[name].label.lower()}. Clear that, or choose another policy.",
                    name,
                )
        return self

    def phases(self) -> list[tuple[float, Self]]:
        """When each set of settings takes over. A branch with no effect is left out."""
        if not self.branch:
            return [(0.0, self)]
        phases = [(0.0, self.replace(branch=None))]
        settings = phases[0][1]
        for time, changes in parse_branches(self.branch):
            settings = settings.replace(**changes)
            if any(map(settings.applies, settings.differences(phases[-1][1]))):
                phases.append((time, settings))
        return phases

    def concealing(self, whole: Trace) -> Self:
        if not self.site:
            return self
        hidden = self.renaming(names_for(load_site(self.site), whole))
        if SITES.is_stored(self.site):  # a path is still needed to find it, until it is quoted
            return hidden.replace(site=SITES.quoted(self.site, pseudonyms=True))
        return hidden

    def revealing(self, whole: Trace) -> Self:
        """With real names in its what-ifs. As in a filter, a pseudonym always stands for one."""
        if not (self.site and (self.add_nodes or self.limits or self.max_time or self.branch)):
            return self
        real = {
            kind: {new: old for old, new in own.items() if self.pseudonyms or new not in own}
            for kind, own in names_for(load_site(self.site), whole).items()
        }
        return self.renaming(real)

    def renaming(self, names: Names) -> Self:
        """With other names for the parts of the site that its what-ifs change."""

        def changes(values: Mapping[str, Any]) -> dict[str, str]:
            named = (option for option in ("add_nodes", "limits") if values.get(option))
            return {option: renamed(option, values[option], names) or "none" for option in named}

        branches = [(time, own | changes(own)) for time, own in parse_branches(self.branch)]
        caps = self.max_time and renamed_caps(self.max_time, names["partition"])
        return self.replace(**changes(dict(self)), max_time=caps, branch=spell_branches(branches))

    def in_force(self, at: float) -> Self:
        """The settings that apply at a time."""
        return phase_at(self.phases(), at)

    def branched(self, at: float, **changes: Any) -> Self:
        """This scenario with other settings from `at` on. Any later branches are dropped."""
        earlier = [branch for branch in parse_branches(self.branch) if branch[0] <= at]
        given = {name: "" if value is None else str(value) for name, value in changes.items()}
        return self.replace(branch=spell_branches([*earlier, (at, given)]))
