"""Any sport's statistics with a row per player per match."""
