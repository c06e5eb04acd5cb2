"""`eigenscout report`."""

from dataclasses import replace
from pathlib import Path

from eigenscout.cli.answers.printing import say_join, say_json
from eigenscout.cli.answers.question import Question
from eigenscout.cli.output import say_line
from eigenscout.errors import ConfigError
from eigenscout.publish.release import open_folder
from eigenscout.report import write_report
from eigenscout.scouting.spellings import read_spellings


def answer(question: Question, out: Path, folder: str | None, retained: str | None) -> None:
    if folder and (question.store or question.release):
        raise ConfigError("A folder holds one set of tables. Give either the folder, or --store and --release.")
    if folder:
        question = replace(question, store=open_folder(folder, question.settings.storage_options).location)
    question.protect_inputs(out, retained)
    kept = question.read_list(retained) if retained else None
    written = write_report(
        question.published,
        out,
        model=question.model,
        filters=question.filters,
        retained=kept,
        spellings=read_spellings(question.settings) if question.needs_spellings else (),
    )
    if question.as_json:
        say_json(question, out=str(written), retained=kept, shortlist=question.listed)
        return
    say_line("Report", str(written))
    say_join(kept, in_full=True)
    say_join(question.listed)
