from pathlib import Path

from eigenscout.report.dictionary import TABLES, data_dictionary

PAGE = Path(__file__).parents[2] / "docs/tables.md"


def test_the_page_is_up_to_date():
    assert PAGE.read_text("utf-8") == data_dictionary(), "run: python -m eigenscout.report.dictionary > docs/tables.md"


def test_each_table_lists_its_columns_in_order():
    sections = dict(section.split("\n", 1) for section in data_dictionary().split("\n## "))
    for name, table in TABLES.items():
        assert [line.split("`")[1] for line in sections[name].splitlines() if line[:3] == "| `"] == table.schema.names
    assert "| `weight` | double -1 to 1 |" in sections["loadings"]
    assert "| `score_se` | double ≥0, nullable |" in sections["scores"]
    assert "Key, within a release: `model`, `player_id`." in sections["players"]
