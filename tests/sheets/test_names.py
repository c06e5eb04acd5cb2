import pytest

from eigenscout.sheets.names import bare_id, name_words, padded_id, plain_name, restore_ids


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Martin Ødegaard", "martin odegaard"),
        ("Łukasz Fabiański", "lukasz fabianski"),
        ("Guðmundsson, Jóhann", "johann gudmundsson"),
        ("K.J. O’Brien (IRE)", "k j obrien ire"),
        ("GROẞ", "gross"),
    ],
)
def test_the_words_of_a_name(name, words):
    assert name_words(name) == words.split()


def test_a_plain_name_keeps_its_accents():
    assert plain_name("O'Neil, K.") == plain_name("O’NEIL  K")
    assert plain_name("Văn Hùng") != plain_name("Văn Hưng")


def test_ids_that_were_saved_as_numbers():
    assert [bare_id(text) for text in ("007", "7.0", "0", "000", "07a", "7.5")] == ["7", "7", "0", "0", "07a", "7.5"]
    assert {bare_id(text) for text in ("1,628,418", "1 628 418", "01628418")} == {"1628418"}
    assert [padded_id(text, 8) for text in ("1234567", "abc")] == ["01234567", "abc"]
    assert restore_ids(["123", "7", "07", "9", ""], ["00123", "7", "07"]) == ["00123", "7", "07", "9", ""]
