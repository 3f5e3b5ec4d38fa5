# The call that `strew module run` makes.
function: shardOf
arguments: [prod-east, 4]
