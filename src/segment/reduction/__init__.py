"""Ways to reduce standardised features to a few components. Each is a scikit-learn estimator."""
