from tests.verdicts import _remembered_verdicts  # noqa: F401
