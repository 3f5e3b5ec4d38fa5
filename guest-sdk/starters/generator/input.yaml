# The spec that `strew module run` gives to the generator.
shards: 3
