"""The pandera models, which own the column names."""
