"""The published tables that every sport has."""

from eigenscout.tables.models import MODEL_TABLES
from eigenscout.tables.quality import QUALITY

__all__ = ["MODEL_TABLES", "QUALITY", "TABLES"]

TABLES = {table.name: table for table in (*MODEL_TABLES, QUALITY)}
