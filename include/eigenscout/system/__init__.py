"""Paths, URLs, processes and threads."""
