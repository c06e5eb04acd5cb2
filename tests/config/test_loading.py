import re

import pytest

from eigenscout.config import load_config, parse_config, with_options
from eigenscout.config.loading import template
from eigenscout.errors import ConfigError


def load(tmp_path, text):
    (tmp_path / "eigenscout.toml").write_text(text, encoding="utf-8")
    return load_config(tmp_path / "eigenscout.toml")


def test_the_template_states_the_defaults(tmp_path):
    written, default = load(tmp_path, template()), parse_config({}, folder=tmp_path)
    assert written.match_sources == default.match_sources
    assert written.model_dump(exclude={"sources"}) == default.model_dump(exclude={"sources"})
    assert [source.path for source in default.match_sources] == ["https://cricsheet.org/downloads/ipl_json.zip"]


def test_the_templates_examples_are_valid(tmp_path):
    config = load(tmp_path, re.sub(r"(?m)^# (?=\[|\w+ = )", "", template()))
    assert list(config.models) == ["batting", "bowling", "death_bowling", "combine"]
    assert config.players == str(tmp_path / "player_meta.csv")
    assert config.expectations[0].table == "feature_table"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[models.batting]\ntreshold = 0.8", "models.batting: unknown key 'treshold'. Did you mean 'threshold'?"),
        ("sorces = []", "unknown key 'sorces'. Did you mean 'sources'?"),
        ("sources = [{path = 'a.zip', roling = true}]", "Did you mean 'rolling'?"),
        ("[models.bating]", "Did you mean 'batting'?"),
        ("[models.batting]\nfeatures = ['strike_rte']", "Did you mean 'strike_rate'?"),
        ("[models.batting]\nthreshold = 90", "models.batting.threshold: Input should be less than or equal to 1"),
        ("[models.'../up']\nkind = 'batting'", "should match pattern"),
        ("[[expectations]]\ntable = 'scores'\ntype = 'x'\nmodel = 'bating'", "Did you mean 'batting'?"),
        ("[models.batting]\nyears = 99999999999999999999", "less than or equal to 200"),
        ("store = ", "is not valid TOML"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(ConfigError, match=re.escape(message)) as caught:
        load(tmp_path, text)
    assert "eigenscout.toml" in str(caught.value)


def test_a_named_file_must_exist(tmp_path):
    with pytest.raises(ConfigError, match="eigenscout init"):
        load_config(tmp_path / "absent.toml")


def test_notepads_byte_order_mark_and_unquoted_ids_are_accepted(tmp_path):
    assert load(tmp_path, "\ufeffexclude_matches = [12, 'wi_3']\r\n").exclude_matches == ("12", "wi_3")


def test_options_beat_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    assert load(tmp_path, "store = 'file'").store == str(tmp_path / "file")
    monkeypatch.setenv("EIGENSCOUT_STORE", "environment")
    config = load(tmp_path, "store = 'file'\nregister = 'people.csv'\n[models.batting]\nyears = 2")
    assert config.store == str(tmp_path / "here/environment")
    changed = with_options(config, store="option", cohort={"format": "ODI", "gender": None})
    assert changed.store == str(tmp_path / "here/option")
    assert (changed.models["batting"].format, changed.models["batting"].years) == ("ODI", 2)
    assert changed.register_files == (str(tmp_path / "people.csv"),)


def test_printing_a_config_shows_no_secret():
    config = parse_config({"sources": "https://me:hunter2@127.0.0.1/a.zip", "storage_options": {"secret": "hunter2"}})
    assert "hunter2" not in repr(config)


@pytest.mark.parametrize(
    "url",
    [
        "s3://KEY:hunter2/more@bucket/store",
        "s3://KEY:/hunter2@bucket/store",
        "http://ann:hunter2#x@127.0.0.1/a.zip",
        "http://[hunter2/a.zip",
    ],
)
def test_a_url_that_cannot_be_split_is_refused_and_not_shown(url):
    with pytest.raises(ConfigError, match="percent-encode") as caught:
        parse_config({"sources": url})
    assert "hunter2" not in str(caught.value)


def test_exclusions_take_file_names_and_assume_no_cricket():
    assert parse_config({"exclude_matches": "7.json"}).exclude_matches == ("7",)
    models = {"mine": {"features": {"goals": {"sum": "goals"}}}}
    columns = {"player": "player", "match": "match", "date": "date"}
    assert parse_config({"match_table": columns, "models": models}).exclude_matches == ()
