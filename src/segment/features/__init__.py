"""From per-customer sums to a matrix of features, and its standardisation."""
