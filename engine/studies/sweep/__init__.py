"""Many runs of one scenario, for any lab: sweeps, and the search for a goal."""
