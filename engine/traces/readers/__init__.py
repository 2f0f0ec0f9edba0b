"""One reader a format. `detect` chooses between them by content."""
