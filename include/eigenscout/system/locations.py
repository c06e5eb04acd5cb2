"""Paths and URLs: opening them, and naming them without their secrets."""

import errno
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from eigenscout.errors import ConfigError, EigenscoutError, InputError, TransientError

StorageOptions = Mapping[str, Any]

_LASTING = (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError, FileExistsError)
_LASTING_IN_S3 = re.compile("Credential|ProfileNotFound|ParamValidation")
_LASTING_CODES = (errno.EROFS, errno.EINVAL, errno.ENAMETOOLONG, errno.ELOOP)


def local_path(location: str) -> Path | None:
    path = location.removeprefix("file://")
    return None if "://" in path else Path(path)


def is_web(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def check_url(location: str) -> None:
    """A / or # in a password ends the host early, and the rest would pass for a path that is safe to show."""
    with suppress(ValueError):
        url = urlsplit(location)
        has_port = url.port is not None or url.netloc.endswith(":")  # `port` refuses what is no number
        if not has_port or "@" not in location.partition(url.netloc)[2]:
            return
    raise ConfigError(
        "A URL has a malformed host or login, and is not shown in case it holds a secret. "
        "Give credentials by connection or environment, or percent-encode any / # ? or @ in them."
    )


def display(location: str) -> str:
    """Name a location in a message. A URL loses its login and query, and a web URL its folders too."""
    if local_path(location):
        return location
    check_url(location)
    url = urlsplit(location)
    path = PurePosixPath(url.path)
    shown = f"/…/{path.name}" if is_web(location) and len(path.parts) > 2 else url.path
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{shown}"


def filesystem(location: str, options: StorageOptions | None = None) -> tuple[Any, str]:
    """The fsspec filesystem of a URL, and the path within it."""
    import fsspec

    check_url(location)
    url = urlsplit(location)
    if "@" in url.netloc or url.query:
        raise ConfigError(
            f"The URL {display(location)} holds a login or a query. Give credentials by connection or environment."
        )
    settings = {"use_listings_cache": False, **(options or {})}
    try:
        found: tuple[Any, str] = fsspec.core.url_to_fs(location, **settings)
    except (ImportError, ValueError) as error:
        raise ConfigError(f"Cannot open {display(location)}: {error}. For S3, install eigenscout[s3].") from None
    if "s3" in found[0].protocol:
        with translate_io_errors("open", location, ConfigError):
            try:
                found[0].connect()
            except (TypeError, ValueError) as error:
                raise ConfigError(
                    f"Cannot open {display(location)}: {error}. Check the endpoint, and any `storage_options`."
                ) from None
    return found


def is_folder(location: str, options: StorageOptions | None = None) -> bool:
    if is_web(location):
        return False
    with translate_io_errors("read", location):
        if path := local_path(location):
            return path.is_dir()
        files, key = filesystem(location, options)
        return bool(files.isdir(key))


@contextmanager
def translate_io_errors(action: str, location: str, lasting: type[EigenscoutError] = InputError) -> Iterator[None]:
    """Report a failure of the disk or the network as one that lasts or one that may pass."""
    try:
        yield
    except Exception as error:
        from_s3 = type(error).__module__.startswith(("botocore", "aiobotocore", "aiohttp"))
        if not (isinstance(error, OSError) or from_s3):
            raise
        cause = (
            "it does not exist" if isinstance(error, FileNotFoundError) else getattr(error, "strerror", None) or error
        )
        message = f"Cannot {action} {display(location)}: {cause}."
        code = getattr(error, "errno", None)
        if isinstance(error, _LASTING) or code in _LASTING_CODES or _LASTING_IN_S3.search(type(error).__name__):
            raise lasting(f"{message} Check the location and your access to it.") from None
        remedy = "Free some space and run again." if code in (errno.ENOSPC, errno.EDQUOT) else "Run again."
        raise TransientError(f"{message} {remedy}") from None


def check_size(location: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{display(location)} is larger than the limit of {limit >> 20:,} MiB. Split it.")
