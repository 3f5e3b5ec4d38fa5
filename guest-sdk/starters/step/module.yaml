kind: step

# With no grants a step has only the work directory. What is refused names the grant to add.
grants: {}
