"""The library's messages name the commands' options. In Airflow, those are fields of a form or keys of the config."""

import re
from typing import get_args

from eigenscout.config import Config
from eigenscout.core.text import printable
from eigenscout.sports.settings import Model
from eigenscout_airflow.forms import safeguards

# A whole command comes first, so that it stays as it can be typed.
_OPTION = re.compile(r"eigenscout [a-z]+(?: \S+)?(?: --[a-z-]+(?: [^\s-]\S*)?)+|(?<![^\s(])--(?P<name>[a-z][a-z-]*)")


def for_airflow(text: str) -> str:
    return _OPTION.sub(_reword, printable(text))


def _reword(found: re.Match[str]) -> str:
    name = (found["name"] or "").replace("-", "_")
    if field := safeguards().get(name):
        return f'"{field.schema["title"]}" (in the trigger form)'
    keys = {key for section in (Config, *get_args(Model)) for key in section.model_fields}
    return next((f"`{key}`" for key in (name, f"{name}s") if key in keys), found[0])
