"""Cricket: Cricsheet files, the scoring rules and the features."""
