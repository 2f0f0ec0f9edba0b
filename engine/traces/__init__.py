"""Job logs: reading, selecting and generating them."""
