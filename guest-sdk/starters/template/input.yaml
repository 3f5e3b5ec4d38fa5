# What `strew module run` has the module fill, and with what.
document:
  name: web-${cluster}
rows:
  - {cluster: east}
  - {cluster: west}
