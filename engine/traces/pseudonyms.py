"""Stand-ins for the names of users and jobs."""

import pandas as pd


def pseudonyms_of(names: pd.Series, column: str) -> dict[str, str]:
    """Numbered by first appearance, so unlike a hash they cannot be matched against guesses."""
    prefix = "user" if column == "user" else "job"
    distinct = [name for name in names.unique() if name]
    return {"": ""} | {name: f"{prefix}-{number}" for number, name in enumerate(distinct, 1)}
