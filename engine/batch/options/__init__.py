"""The groups of options that make up a `BatchScenario`."""
