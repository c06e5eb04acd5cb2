"""What downstream DAGs hear of."""

from eigenscout.pipeline.announce import announce, announced
from eigenscout.pipeline.rollback import rollback, unpin
from tests.site import broken, first, release_id


def heard(site):
    release = announce(site.config())
    return release and release.manifest.release_id


def test_a_change_is_announced_once_and_so_is_a_rollback(nights):
    latest = nights.pointer()["release_id"]
    assert [heard(nights), heard(nights)] == [latest, None]
    earlier = rollback(nights.store).manifest.release_id
    assert [heard(nights), heard(nights)] == [earlier, None]
    unpin(nights.store)
    nights.run()
    assert (heard(nights), announced(nights.config()).manifest.release_id) == (latest, latest)


def test_a_quarantined_file_alone_is_no_news_and_the_announced_release_stays(nights, league):
    told, matches = heard(nights), first(league, 18)
    for key in list(matches)[:3]:
        assert release_id(nights.run(matches | {key: broken(matches[key], revision=2)}, keep_releases=2)) != told
        assert heard(nights) is None
    assert f"releases/{told}/manifest.json" in nights.files()


def test_no_store_is_made_to_announce_nothing(site):
    assert heard(site) is None
    assert not (site.folder / "store").exists()
