"""Where the styles and scripts are installed."""

from importlib import resources

ASSETS = resources.files(__name__.partition(".")[0] + ".assets")
