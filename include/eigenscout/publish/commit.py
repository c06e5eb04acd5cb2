"""The former homes of these names."""

from eigenscout.publish.rollback import rollback, unpin
from eigenscout.publish.transaction import publish_transaction
from eigenscout.store import Store

__all__ = ["claim_announcement", "rollback", "unpin"]


def claim_announcement(store: Store, release_id: str) -> bool:
    with publish_transaction(store) as transaction:
        before, transaction.catalog.announced = transaction.catalog.announced, release_id
        return before != release_id
