"""Credentials from Airflow's connections, for S3 and for databases. Their secrets are masked in Airflow's logs."""

import re
from importlib.util import find_spec
from typing import Any
from urllib.parse import unquote, urlsplit

from airflow.sdk import Connection
from airflow.sdk.exceptions import AirflowException, AirflowNotFoundException
from airflow.sdk.log import mask_secret

from eigenscout.config import Config
from eigenscout.core.settings import Source
from eigenscout.errors import ConfigError, TransientError

_SECRET_OPTIONS = ("key", "secret", "token")
# Ways to log in that only the Amazon provider knows. Ignoring one would mean acting as somebody else.
_NEED_THE_PROVIDER = ("role_arn", "assume_role_method")


def with_credentials(config: Config) -> Config:
    """Add the credentials of the config's connection to its `storage_options`."""
    return config.model_copy(update={"storage_options": storage_options(config)})


def with_databases(config: Config) -> Config:
    """Give each source that names a connection the URL of its database."""
    return config.model_copy(update={"sources": tuple(map(_with_database, config.sources))})


def storage_options(config: Config | None = None, conn_id: str | None = None) -> dict[str, Any]:
    """Options for s3fs, and so for pandas. Without a connection, s3fs reads the usual environment."""
    conn_id = conn_id or (config.airflow.connection if config else None)
    options = (config.storage_options if config else {}) | (_s3_options(conn_id) if conn_id else {})
    for name in _SECRET_OPTIONS:
        if secret := options.get(name):
            mask_secret(secret)
    return options


def mask_url(url: str) -> None:
    """Hide its login and its query, which may hold a signature."""
    for secret in (*re.findall(r"://(.+)@", url), url.partition("?")[2]):
        if secret:
            mask_secret(secret)


def _connection(conn_id: str) -> Connection:
    try:
        connection: Connection = Connection.get(conn_id)
    except AirflowNotFoundException:
        raise ConfigError(f"Airflow has no connection '{conn_id}'. Add it, or correct its id.") from None
    return connection


def _s3_options(conn_id: str) -> dict[str, Any]:
    """The connection is laid out as the Amazon provider's are."""
    connection = _connection(conn_id)
    extra = connection.extra_dejson
    options = {
        "endpoint_url": extra.get("service_config", {}).get("s3", {}).get("endpoint_url") or extra.get("endpoint_url"),
        "config_kwargs": extra.get("config_kwargs"),
        "client_kwargs": {name: extra[name] for name in ("region_name", "verify") if extra.get(name) is not None},
        **(_keys_from_hook(conn_id) if find_spec("airflow.providers.amazon") else _keys_as_written(connection)),
    }
    return {name: value for name, value in options.items() if value}


def _keys_from_hook(conn_id: str) -> dict[str, Any]:
    """Keys and not the hook's session, which could not be handed to a pool of processes."""
    from airflow.providers.amazon.aws.hooks.base_aws import AwsBaseHook
    from botocore import exceptions

    try:
        found = AwsBaseHook(conn_id, client_type="s3").get_session().get_credentials()
        keys = found.get_frozen_credentials() if found else None
    except (exceptions.ConnectionError, exceptions.HTTPClientError) as error:
        raise TransientError(f"Cannot log in with the connection '{conn_id}': {error}. Run again.") from None
    except (exceptions.BotoCoreError, exceptions.ClientError) as error:
        raise ConfigError(f"Cannot log in with the connection '{conn_id}': {error}. Check its keys and role.") from None
    return {"key": keys.access_key, "secret": keys.secret_key, "token": keys.token} if keys else {}


def _keys_as_written(connection: Connection) -> dict[str, Any]:
    extra = connection.extra_dejson
    for name in _NEED_THE_PROVIDER:
        if extra.get(name):
            raise ConfigError(
                f"The connection '{connection.conn_id}' sets {name}. Install apache-airflow-providers-amazon."
            )
    return {
        "key": connection.login or extra.get("aws_access_key_id"),
        "secret": connection.password or extra.get("aws_secret_access_key"),
        "token": extra.get("aws_session_token"),
        "profile": extra.get("profile_name"),
    }


def _with_database(source: Source) -> Source:
    if not source.query:
        return source
    url = _database_url(_connection(source.connection)) if source.connection else source.path
    if password := urlsplit(url).password:
        mask_secret([password, unquote(password)])
    return source.model_copy(update={"path": url})


def _database_url(connection: Connection) -> str:
    """The URL that the database's provider makes, or without one the connection's own fields."""
    from sqlalchemy import URL

    try:
        url: URL = connection.get_hook().sqlalchemy_url  # type: ignore[no-untyped-call]
    except (AirflowException, AttributeError, NotImplementedError):
        dialect = {"postgres": "postgresql"}.get(connection.conn_type or "", connection.conn_type or "")
        if dialect == "sqlite":  # whose connections keep the file in `host`
            return f"sqlite:///{connection.host or connection.schema}"
        login = (connection.login or None, connection.password or None)
        url = URL.create(dialect, *login, connection.host or None, connection.port, connection.schema or None)
    return url.render_as_string(hide_password=False)
