"""Tables as CSV that is safe to open in a spreadsheet."""

import pandas as pd

_FORMULA = r"[=+\-@\t\r]"


def to_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.copy()
    for name, column in table.items():
        if not pd.api.types.is_numeric_dtype(column):
            text = column.astype("str")
            risky = text.str.match(_FORMULA) & pd.to_numeric(text, errors="coerce").isna()
            safe[name] = column.astype(object).mask(risky, "'" + text)
    csv: str = safe.to_csv(index=False, float_format="%.15g", lineterminator="\n")
    return csv
