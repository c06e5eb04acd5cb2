"""A state file and its copy."""

import pytest

from eigenscout.store.mirrored import MirroredDocument

STATE = "private/state.json"


def read(files):
    return MirroredDocument(files, STATE, dict[str, int])


@pytest.fixture
def saved(site):
    """The files after two saves, and a backup from between them."""
    files = site.store.files
    read(files).save({"n": 1})
    backup = files.read_many([STATE, *files.listing("recovery")])
    read(files).save({"n": 2})
    return files, backup


def test_no_changed_byte_of_either_copy_changes_the_value(saved):
    files, _ = saved
    for path, content in files.read_many([STATE, *files.listing("recovery")]).items():
        for at in range(len(content)):
            files.write({path: content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]})
            assert (read(files).value, list(read(files).faults)) == ({"n": 2}, [path])
        files.write({path: content})


def test_a_backup_copied_over_both_does_not_count(saved):
    files, backup = saved
    files.write(backup)
    document = read(files)
    assert (document.value, document.faults) == ({"n": 2}, {STATE: "older"})
    document.save(document.value)
    assert (read(files).faults, len(files.listing("recovery"))) == ({}, 1)


def test_an_older_copy_does_not_stand_in_for_a_damaged_one(saved):
    files, backup = saved
    files.write(dict.fromkeys(files.listing("recovery"), b"\xff") | backup)
    assert read(files).value is None


def test_a_file_of_format_1_has_no_copy_and_no_fault(site):
    site.store.files.write({STATE: b'{"n":7}'})
    document = read(site.store.files)
    assert (document.value, document.faults, document.has_copy) == ({"n": 7}, {}, False)
