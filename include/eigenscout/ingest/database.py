"""Ask a database about a user's query. Nothing is ever committed, and no message holds the password."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from eigenscout.core.settings import Source
from eigenscout.errors import ConfigError, EigenscoutError, InputError, TransientError

if TYPE_CHECKING:
    import pyarrow as pa

Key = tuple[Any, ...]  # the values that identify a match, as the database gives them

ROWS_PER_BATCH = 50_000


class Database:
    def __init__(self, connection: sa.Connection, query: str) -> None:
        self._connection = connection
        # SQLAlchemy would take a colon for a parameter, and a closing comment would swallow the bracket after it.
        text = sa.text(query.strip().rstrip(";").replace(":", r"\:") + "\n")
        nothing = sa.select(sa.text("*")).select_from(text.columns().subquery()).where(sa.false())
        self.headers = list(connection.execute(nothing).keys())
        self._rows = text.columns(*map(sa.column, self.headers)).subquery()

    def summaries(self, key: Sequence[str], updated_at: str) -> dict[Key, tuple[Any, ...]]:
        """For each match, figures that change when a row of it is added, edited or deleted."""
        match, updated = [self._rows.c[name] for name in key], self._rows.c[updated_at]
        figures = sa.func.count(), sa.func.count(updated), sa.func.min(updated), sa.func.max(updated)
        rows = self._connection.execute(sa.select(*match, *figures).group_by(*match))
        return {tuple(row[: len(key)]): tuple(row[len(key) :]) for row in rows}

    def read(self, key: Sequence[str], matches: Sequence[Key] | None, take: Callable[[pa.Table], None]) -> None:
        """Hand `take` the rows, some at a time, of at least these matches, or of all."""
        import pyarrow as pa

        from eigenscout.ingest.postgres import copy_rows

        statement = sa.select(self._rows)
        if matches and not any(None in match for match in matches):
            for name, values in zip(key, zip(*matches, strict=True), strict=True):
                wanted = sa.bindparam(None, list(set(values)), sa.types.NullType(), expanding=True)
                statement = statement.where(self._rows.c[name].in_(wanted))
        if self._connection.dialect.name == "postgresql":
            copy_rows(self._connection, statement, take)
            return
        for rows in self._connection.execute(statement.execution_options(yield_per=ROWS_PER_BATCH)).partitions():
            texts = ([None if cell is None else str(cell) for cell in column] for column in zip(*rows, strict=True))
            take(pa.table([pa.array(column, pa.string()) for column in texts], self.headers))


@contextmanager
def open_database(source: Source) -> Iterator[Database]:
    if not source.path:
        raise ConfigError(
            f"Only Airflow knows the connection '{source.connection}'. Give the database's URL as `path`."
        )
    try:
        url = sa.make_url(source.path)
        if url.get_backend_name() in ("postgres", "postgresql"):
            # Of its drivers, psycopg2 hands over the rows of a COPY at the least cost.
            url = url.set(drivername="postgresql+psycopg2").update_query_dict({"client_encoding": "utf8"})
        engine = sa.create_engine(url, poolclass=sa.NullPool)
    except (ImportError, sa.exc.NoSuchModuleError) as error:
        raise ConfigError(f"Cannot open {source.name}: {error}. Install the database's driver.") from None
    except (sa.exc.ArgumentError, ValueError):
        raise ConfigError(f"The URL of {source.name} is not one that SQLAlchemy can read. Correct it.") from None

    def failure(kind: type[EigenscoutError], error: Exception, remedy: str) -> EigenscoutError:
        cause = str(getattr(error, "orig", error)).strip().partition("\n")[0].rstrip(".")
        for secret in filter(None, (source.path, url.password, url.query.get("password"))):
            cause = cause.replace(str(secret), "***")
        return kind(f"Cannot read {source.name}: {cause}. Nothing was changed. {remedy}")

    connected = False
    try:
        with engine.connect() as connection:
            connected = True
            yield Database(connection, source.query)
    except OSError as error:
        raise failure(TransientError, error, "Run again.") from None
    except sa.exc.SQLAlchemyError as error:
        if connected and not getattr(error, "connection_invalidated", False):
            raise failure(InputError, error, "Correct the query.") from None
        raise failure(TransientError, error, "Check the database and the login, and run again.") from None
