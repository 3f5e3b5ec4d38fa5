kind: gate
# It is asked before a wave starts. With `during`, it is asked until the wave has soaked.
when: before
config:
  label: maintenance

# With no grants a module can only compute. A read that is refused names the grant to add.
grants: {}
