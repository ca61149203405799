"""Settings: the defaults, then the user's file, then flags."""

from segment.config.loading import load_settings
from segment.config.settings import Settings

__all__ = ["Settings", "load_settings"]
