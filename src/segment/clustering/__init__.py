"""K-means, the choice of k, and how far to trust the segments."""
