"""One-file reports that work offline."""
