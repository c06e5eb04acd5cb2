"""Each walkthrough's commands are run as they are printed, and must give the output that the page shows."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
DOWNLOADS = (
    "cricsheet/ipl_json.zip",
    "cricsheet/people.csv",
    "cricsheet/names.csv",
    "player_meta.csv",
    "player_meta.rda",
    "sheets/ipl_auction_sold_2022.csv",
)
NEXT = "=== the next block ==="


def steps(page):
    """Each `sh` block, with the `text` block after it if there is one."""
    found = []
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if language == "sh":
            found.append([block, ""])
        elif language == "text":
            found[-1][1] += block
    return found


def pattern(line):
    """An ellipsis stands for whatever differs between machines or days, or is left out."""
    return ".*".join(r"\s*".join(map(re.escape, part.split())) for part in re.split(r"…|\.\.\.", line))


@pytest.mark.parametrize("page", ["first-night.md", "auction.md"])
def test_the_commands_give_the_output_shown(page, real_data, tmp_path):
    for name in DOWNLOADS:
        shutil.copy(real_data / name, tmp_path)
    commands, shown = zip(*steps((DOCS / page).read_text()), strict=True)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW")}
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    script = f"echo '{NEXT}'\n".join(commands)
    done = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )

    printed = done.stdout.decode()
    assert done.returncode == 0, printed[-3000:]
    assert any(shown)
    for command, expected, output in zip(commands, shown, printed.split(NEXT), strict=True):
        for line in expected.splitlines():
            assert re.search(pattern(line), output), f"{command}does not print\n{line}\nbut\n{output[-3000:]}"
