import pytest


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        (
            "To withdraw them, add --accept-withdrawals.",
            'To withdraw them, add "Accept withdrawals" (in the trigger form).',
        ),
        ("There is no players table (--players).", "There is no players table (`players`)."),
        ("Name the key with --id, or use --exclude.", "Name the key with `id`, or use `exclude`."),
        ("Repeat --other-league.", "Repeat `other_leagues`."),
        ("To lift it: eigenscout unpin --store /a. Or --store", "To lift it: eigenscout unpin --store /a. Or `store`"),
        ("`eigenscout forget old.zip --accept-withdrawals`", "`eigenscout forget old.zip --accept-withdrawals`"),
        ("final--store.json and --draft.json\x1b", "final--store.json and --draft.json?"),
    ],
)
def test_options_become_fields_and_keys_but_commands_and_file_names_stay(message, reworded):
    from eigenscout_airflow.wording import for_airflow

    assert for_airflow(message) == reworded
