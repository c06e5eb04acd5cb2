"""Read a whole file, wherever it lies."""

from pathlib import Path
from tempfile import TemporaryDirectory

from eigenscout.system.locations import StorageOptions, check_size, filesystem, is_web, local_path, translate_io_errors


def read_bytes(location: str, storage_options: StorageOptions | None = None, *, limit: int) -> bytes:
    """Read a whole file of at most `limit` bytes."""
    with translate_io_errors("read", location):
        if is_web(location):
            from eigenscout.system.download import download

            with TemporaryDirectory() as folder:
                download(location, Path(folder, "file"), limit=limit)
                return Path(folder, "file").read_bytes()
        if path := local_path(location):
            check_size(location, path.stat().st_size, limit)
            with path.open("rb") as file:
                content = file.read(limit + 1)  # a pipe has no size to check first
            check_size(location, len(content), limit)
            return content
        files, key = filesystem(location, storage_options)
        check_size(location, files.size(key), limit)
        return bytes(files.cat_file(key))
