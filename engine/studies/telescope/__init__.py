"""Buffer size against cluster size, for an observing plan."""
