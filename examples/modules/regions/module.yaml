kind: generator
grants:
  clusters: true
