"""The switch-and-feedback lab: a central scheduler feeds unequal processors over slow links."""
