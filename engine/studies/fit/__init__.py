"""A site for a log that has none: fitted on the log's earlier part, and judged on the rest."""
