"""The built-in lessons, a TOML file each, and how lessons and the game reach the page."""
