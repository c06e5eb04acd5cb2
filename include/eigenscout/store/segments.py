"""Goes once its last importer has moved to eigenscout.ingest.segments."""

from eigenscout.ingest.segments import Segments, pack

__all__ = ["Segments", "pack"]
