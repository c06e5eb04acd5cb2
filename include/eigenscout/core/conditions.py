"""The columns that an expectation's `row_condition` reads, in each form that Great Expectations takes."""

import ast
import re
from collections.abc import Iterator, Mapping

_NOT_COLUMNS = {"inf", "Inf", "index"}  # pandas supplies these
_TEXT_OR_QUOTED_NAME = re.compile(r"""("[^"]*"|'[^']*')|`([^`]*)`""")


def condition_columns(condition: object) -> Iterator[str]:
    """Yields nothing for a malformed condition, which Great Expectations then reports."""
    if isinstance(condition, str):
        yield from _in_expression(condition)
    elif isinstance(condition, list):
        for part in condition:
            yield from condition_columns(part)
    elif isinstance(condition, Mapping):
        for key in ("column", "other_column"):
            if isinstance(column := condition.get(key), Mapping) and "name" in column:
                yield column["name"]
        yield from condition_columns([condition.get("conditions"), condition.get("pass_through_filter")])


def _in_expression(text: str) -> Iterator[str]:
    """`goals > 0` and `col("goals") > 0` both parse as Python, once pandas' backticks are rewritten."""
    python = _TEXT_OR_QUOTED_NAME.sub(lambda found: found[1] or f"col({found[2]!r})", text.strip())
    try:
        nodes = list(ast.walk(ast.parse(python, mode="eval")))
    except SyntaxError:
        return
    functions = {node.func for node in nodes if isinstance(node, ast.Call)}
    for node in nodes:
        match node:
            case ast.Call(ast.Name("col"), [ast.Constant(str(name))]):
                yield name
            case ast.Name(name) if node not in functions and name not in _NOT_COLUMNS:
                yield name
