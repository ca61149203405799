# The article's recipe to the letter: every feature z-scored as it is, seven components, plain K-means.
k: 5
scaling:
  log: false
  balance: false
reduction:
  truncation: fixed
  count: 7
