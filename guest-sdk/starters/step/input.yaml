# What `strew module run` gives the step. `stage` and `freight` may stand beside it.
config:
  path: out/NOTE
