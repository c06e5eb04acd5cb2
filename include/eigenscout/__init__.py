"""Match statistics in, PCA feature tables out."""

__version__ = "0.2.0"
