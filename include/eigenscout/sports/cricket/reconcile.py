"""Compare the runs in a file with its own target and result. A few real files disagree, so these are notes."""

from collections.abc import Iterator, Sequence

from eigenscout.core.matches import Finding
from eigenscout.sports.cricket.cricsheet import Info, Innings


def reconcile(info: Info, innings: Sequence[Innings], totals: Sequence[int]) -> tuple[Finding, ...]:
    if info.outcome and info.outcome.method:
        return ()  # a rain rule or an award sets the target and the margin
    return (*_target(info, innings, totals), *_margin(info, innings, totals))


def _target(info: Info, innings: Sequence[Innings], totals: Sequence[int]) -> Iterator[Finding]:
    if len(innings) != 2 or not (target := innings[1].target) or target.runs is None:
        return
    # Rain can revise a target without the file naming a method: in a shortened chase, or one never finished.
    revisable = target.overs != info.overs or not (info.outcome and info.outcome.winner)
    if target.runs != totals[0] + 1 and not revisable:
        yield Finding("target", f"the target is {target.runs}, but the first innings adds up to {totals[0]}")


def _margin(info: Info, innings: Sequence[Innings], totals: Sequence[int]) -> Iterator[Finding]:
    if not info.outcome or not info.outcome.by:
        return
    winner, by = info.outcome.winner, info.outcome.by
    lead = sum(total if one.team == winner else -total for one, total in zip(innings, totals, strict=True))
    if by.runs is not None and by.runs != lead:
        yield Finding("margin", f"{winner} won by {by.runs} runs, but the deliveries give a lead of {lead}")
    elif by.wickets is not None and lead <= 0:
        yield Finding("margin", f"{winner} won by {by.wickets} wickets, but the deliveries give a lead of {lead}")
