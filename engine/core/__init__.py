"""What every lab shares: Scenario, Run, sources and the audit."""
