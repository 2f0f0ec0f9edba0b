"""Files as people really save them. Every lab reads its input through this package.

    content = read_content(path, name)      # unpacks; refuses empty, cut, huge and HTML files
    if content.kind == "json":
        document = parse_json(content)      # likewise parse_xml for "xml"
    else:                                   # "text" (content.text) or "xlsx"
        table = read_table(content, known=("task", "cost"))
        cost = table.require("cost", "runtime")     # a column's name; `find` may return None
        table.durations(cost)               # or .numbers, .moments: floats, NaN where blank
        table.texts(cost), table.lines      # the cells, and the line that each row came from

Whatever cannot be read raises InputError, naming the line and the value. Once the columns have been
read, `table.intake()` is the user's account of what was skipped (such as a row of totals) or noted.
"""

from ..core.durations import parse_duration
from ..core.numbers import parse_number
from .content import Content, read_content
from .documents import member, parse_json, parse_xml, parse_yaml, unless_workflow
from .names import key
from .reading import read_table
from .table import Table

__all__ = [
    "Content",
    "Table",
    "key",
    "member",
    "parse_duration",
    "parse_json",
    "parse_number",
    "parse_xml",
    "parse_yaml",
    "read_content",
    "read_table",
    "unless_workflow",
]
