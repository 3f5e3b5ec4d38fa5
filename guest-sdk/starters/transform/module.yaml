kind: transform
match:
  kinds: [Application]
# In audit mode verdicts are only logged and counted. Change it to enforce when they look right.
mode: audit
config:
  label: team

# With no grants a module can only compute. A read that is refused names the grant to add.
grants: {}
