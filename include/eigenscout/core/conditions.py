"""What an expectation's `row_condition` reads, in each form that Great Expectations takes."""

import ast
import re
from collections.abc import Iterator, Mapping

_NOT_COLUMNS = {"inf", "Inf", "index"}  # pandas supplies these
_TEXT_OR_QUOTED_NAME = re.compile(r"""("[^"]*"|'[^']*')|`([^`]*)`""")
_ELEMENT_WISE = {
    *("abs", "between", "isin", "isna", "isnull", "notna", "notnull"),
    *("str", "contains", "endswith", "len", "lower", "startswith", "upper"),
}


def condition_columns(condition: object) -> Iterator[str]:
    """Yields nothing for a malformed condition, which Great Expectations then reports."""
    nodes = list(_nodes(condition))
    functions = {node.func for node in nodes if isinstance(node, ast.Call)}
    for node in nodes:
        match node:
            case ast.Call(ast.Name("col"), [ast.Constant(str(name))]):
                yield name
            case ast.Name(name) if node not in functions and name not in _NOT_COLUMNS:
                yield name


def reads_one_row(condition: object) -> bool:
    """False for a condition such as `goals > goals.mean()`, whose choice of rows depends on the other rows."""
    return not any(
        (isinstance(node, ast.Attribute) and node.attr.lower() not in _ELEMENT_WISE)
        or (isinstance(node, ast.Name) and node.id == "index")
        for node in _nodes(condition)
    )


def _nodes(condition: object) -> Iterator[ast.AST]:
    """`goals > 0` and `col("goals") > 0` both parse as Python, once pandas' backticks are rewritten."""
    if isinstance(condition, str):
        python = _TEXT_OR_QUOTED_NAME.sub(lambda found: found[1] or f"col({found[2]!r})", condition.strip())
        try:
            yield from ast.walk(ast.parse(python, mode="eval"))
        except SyntaxError:
            return
    elif isinstance(condition, list):
        for part in condition:
            yield from _nodes(part)
    elif isinstance(condition, Mapping):
        for key in ("column", "other_column"):
            if isinstance(column := condition.get(key), Mapping) and "name" in column:
                yield from _nodes(f"col({column['name']!r})")
        yield from _nodes([condition.get("conditions"), condition.get("pass_through_filter")])
