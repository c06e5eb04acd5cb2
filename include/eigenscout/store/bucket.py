"""Files on S3: each is one PUT, and conditional writes settle races."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from fsspec.asyn import sync

from eigenscout.errors import StoreError
from eigenscout.store.files import Files, OvertakenError, Versioned
from eigenscout.store.lease import Lease
from eigenscout.system.locations import StorageOptions, filesystem, translate_io_errors

_LOST_RACE = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")
_DELETES_PER_REQUEST = 1000
_REQUESTS_AT_ONCE = 8


class Bucket(Files):
    def __init__(self, location: str, options: StorageOptions | None) -> None:
        self._s3, path = filesystem(location, options)
        self.root = location.rstrip("/")
        self._bucket, _, prefix = path.strip("/").partition("/")
        self._prefix = f"{prefix}/" if prefix else ""
        self._leases: list[Lease] = []
        self._conditions_proven = False

    def read(self, path: str) -> Versioned | None:
        with translate_io_errors("read", f"{self.root}/{path}", StoreError):
            try:
                found = self._call("get_object", path)
            except FileNotFoundError:
                return None
            return Versioned(sync(self._s3.loop, found["Body"].read), found["ETag"])

    def read_each(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes | None]]:
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            yield from pool.map(lambda path: (path, found.content if (found := self.read(path)) else None), paths)

    def version(self, path: str) -> str | None:
        with translate_io_errors("read", f"{self.root}/{path}", StoreError), suppress(FileNotFoundError):
            return str(self._call("head_object", path)["ETag"])
        return None

    def walk(self, folder: str) -> Iterator[tuple[str, float]]:
        page = {"Bucket": self._bucket, "Prefix": self._prefix + (f"{folder}/" if folder else "")}
        with translate_io_errors("list", self.root, StoreError):
            while True:
                answer = self._s3.call_s3("list_objects_v2", **page)
                for item in answer.get("Contents", ()):
                    yield item["Key"].removeprefix(self._prefix), item["LastModified"].timestamp()
                if not answer.get("IsTruncated"):
                    return
                page["ContinuationToken"] = answer["NextContinuationToken"]

    def write(self, files: Mapping[str, bytes]) -> None:
        self._check_leases()
        with translate_io_errors("write to", self.root, StoreError), ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            list(pool.map(lambda path: self._call("put_object", path, Body=files[path]), files))

    def write_each(self, files: Iterable[tuple[str, bytes]]) -> None:
        for path, content in files:
            self.write({path: content})

    def swap(self, path: str, content: bytes, version: str | None) -> str:
        self._check_leases()
        return self._swap(path, content, version)

    def delete(self, paths: Iterable[str]) -> None:
        self._check_leases()
        keys = [{"Key": self._prefix + path} for path in paths]
        with translate_io_errors("write to", self.root, StoreError):
            for start in range(0, len(keys), _DELETES_PER_REQUEST):
                batch = {"Objects": keys[start : start + _DELETES_PER_REQUEST], "Quiet": True}
                if refused := self._s3.call_s3("delete_objects", Bucket=self._bucket, Delete=batch).get("Errors"):
                    raise PermissionError(f"deleting was refused with {refused[0].get('Code')}")

    def delete_folder(self, folder: str) -> None:
        self.delete(self.listing(folder))

    @contextmanager
    def lock(self, path: str) -> Iterator[None]:
        self._prove_conditions(f"{path.rpartition('/')[0]}/probe")
        with Lease(path, self.read, self._swap) as lease:
            self._leases.append(lease)
            try:
                yield
            finally:
                self._leases.remove(lease)

    def _check_leases(self) -> None:
        for lease in self._leases:
            lease.check()

    def _prove_conditions(self, path: str) -> None:
        """Some S3 look-alikes accept a condition and ignore it."""
        if self._conditions_proven:
            return
        self.write({path: b""})
        for version in (None, '"00000000000000000000000000000000"'):
            with suppress(OvertakenError):
                self._put_if(path, b"", version)
                raise StoreError(
                    f"The server behind {self.root} ignores conditional writes (If-Match, If-None-Match), "
                    "so overlapping runs could damage the store. Use one that honours them, or a folder."
                )
        self._conditions_proven = True

    def _swap(self, path: str, content: bytes, version: str | None) -> str:
        try:
            return self._put_if(path, content, version)
        except OvertakenError:
            # When a reply is lost, the client's second try loses the race to its own first.
            if (found := self.read(path)) and found.content == content:
                return found.version
            raise

    def _put_if(self, path: str, content: bytes, version: str | None) -> str:
        condition = {"IfMatch": version} if version else {"IfNoneMatch": "*"}
        with translate_io_errors("write to", self.root, StoreError):
            try:
                return str(self._call("put_object", path, Body=content, **condition)["ETag"])
            except OSError as error:
                code = getattr(error.__cause__, "response", {}).get("Error", {}).get("Code")
                if code in _LOST_RACE:
                    raise OvertakenError(f"Another run changed {self.root}/{path}. Run again.") from None
                if code == "NotImplemented":
                    raise StoreError(f"The server behind {self.root} has no conditional writes. Use another.") from None
                raise

    def _call(self, method: str, path: str, **arguments: Any) -> Any:
        return self._s3.call_s3(method, Bucket=self._bucket, Key=self._prefix + path, **arguments)
