"""The batch lab: rigid jobs queue for a flat machine, a mesh or a torus."""
