"""The kinds of match data. Each declares its settings, readers, model kinds and tables."""
