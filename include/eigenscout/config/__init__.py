"""The one typed, validated config file."""

from eigenscout.config.loading import Config, load_config, parse_config, with_options

__all__ = ["Config", "load_config", "parse_config", "with_options"]
