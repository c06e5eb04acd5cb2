"""The published tables that every sport has."""

from eigenscout.tables.models import MODEL_TABLES
from eigenscout.tables.quality import CHECKS, QUALITY

__all__ = ["CHECKS", "MODEL_TABLES", "QUALITY", "TABLES"]

TABLES = {table.name: table for table in (*MODEL_TABLES, QUALITY, CHECKS)}
