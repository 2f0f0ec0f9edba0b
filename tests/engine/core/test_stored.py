import pytest

from schedscope.engine.core.errors import InputError
from schedscope.engine.core.stored import read_toml

DAMAGED = {
    "decimal digits": ("seed = " + "9" * 5000, "too many digits"),
    "hexadecimal digits": ("seed = [0x" + "f" * 5000 + "]", "too many digits"),
    "arrays": ("seed = " + "[" * 5000 + "]" * 5000, "nested deeper"),
    "tables": ("[seed" + ".a" * 40 + "]", "nested deeper"),
    "a dotted key": ("seed" + ".a . 'b'.\"c\"" * 50_000 + " = 1", "nested deeper"),
}


@pytest.mark.parametrize(("line", "message"), DAMAGED.values(), ids=DAMAGED)
def test_a_value_that_no_message_could_quote_is_refused(line, message):
    with pytest.raises(InputError, match=message):
        read_toml(f"version = 1\n{line}".encode(), "scenario", 1)


def test_a_long_row_of_decimals_is_not_taken_for_a_key():
    row = " ".join(["1.5"] * 200)
    assert read_toml(f"version = 1\na.b = '{row}'".encode(), "lesson", 1) == {"a": {"b": row}}
