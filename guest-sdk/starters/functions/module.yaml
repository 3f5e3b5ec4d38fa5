kind: functions

# With no grants a module can only compute. A read that is refused names the grant to add.
grants: {}
