"""The ways to spend a budget that are worth comparing."""

from itertools import product

from ...core.errors import InputError
from ...core.units import plural
from .model import MOST_NAME, MOST_OPTIONS, Option, Plan

# By the number of node types: in how many equal parts the budget is shared out among them.
_PARTS = {1: 1, 2: 3, 3: 2}


def proposed(plan: Plan) -> list[Option]:
    """Each type alone, and some even mixes. None leaves enough over for another node.

    Those that the plan has already are left out.
    """
    budget = plan.budget
    if not budget:
        raise InputError("Mixes of nodes can be proposed only for a budget. Give one.", "budget")
    prices = {each.name: each.price for each in plan.node if each.price and each.price <= budget}
    if not prices:
        raise InputError("No node type has a price within the budget. Give one a price.", "node")
    parts = _PARTS.get(len(prices), 1)
    shares = [each for each in product(range(parts + 1), repeat=len(prices)) if sum(each) == parts]
    shares += [(1,) * len(prices)] * (parts == 1)
    shares.sort(key=lambda each: (-max(each) / sum(each), [-part for part in each]))
    mixes = [option.buy for option in plan.option if not (option.settings or option.retire)]
    known = len(mixes)
    for each in shares:
        if (mix := _filled(budget, prices, dict(zip(prices, each, strict=True)))) not in mixes:
            mixes.append(mix)
    return [Option(name=name_of(mix)[:MOST_NAME], buy=mix) for mix in mixes[known:]][
        : MOST_OPTIONS - len(plan.option)
    ]


def with_proposed(plan: Plan) -> Plan:
    """The mixes that it asks for become options like any other."""
    if not (plan.propose or (plan.budget and not plan.option)):
        return plan
    options = (*plan.option, *proposed(plan))
    return Plan(
        **{key: getattr(plan, key) for key in plan.model_fields_set - {"propose"}}
        | {"option": options}
    )


def _filled(budget: float, prices: dict[str, float], parts: dict[str, int]) -> dict[str, int]:
    """Each type gets its share, and what is left goes to those in the mix, the dearest first."""
    whole = sum(parts.values())
    counts = {name: int(budget * parts[name] / whole // price) for name, price in prices.items()}
    left = budget - sum(prices[name] * count for name, count in counts.items())
    for name in sorted(prices, key=lambda name: (not parts[name], -prices[name])):
        more, left = divmod(left, prices[name])
        counts[name] += int(more)
    return {name: count for name, count in counts.items() if count}


def name_of(mix: dict[str, int]) -> str:
    """Only a name that ends in `node` is known to take an s."""
    parts = (
        plural(count, name) if name.lower().endswith("node") else f"{count:,} × {name}"
        for name, count in mix.items()
        if count
    )
    return " + ".join(parts)
