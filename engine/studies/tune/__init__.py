"""Better scheduling settings: chosen on the earlier part of a log, and judged on the later."""
