# The waves that `strew module run` asks the gate about. Each cluster has its labels.
wave: canary
clusters:
  east: {}
---
wave: prod
clusters:
  west: {maintenance: "true"}
