"""Spare Great Expectations from judging the same rows again, which is most of the work of a small run."""

import hashlib
import pickle
from dataclasses import replace

import pytest

from eigenscout.store.user_cache import cached
from eigenscout.validation import gate

_judge = gate._validate


def judge_once(subject, rows, checks, detail):
    """The verdicts are kept in the test session's cache folder, which its subprocesses share."""
    key = hashlib.sha256(pickle.dumps((subject, rows, repr(checks), detail))).hexdigest()
    verdicts = pickle.loads(cached(key, (), lambda: pickle.dumps(_judge(subject, rows, checks, detail))))
    return [replace(verdict, check=check) for verdict, check in zip(verdicts, checks, strict=True)]


@pytest.fixture(autouse=True)
def _remembered_verdicts(monkeypatch):
    """For the folders whose tests run the same few matches many times. Their conftest.py imports it."""
    monkeypatch.setattr(gate, "_validate", judge_once)
