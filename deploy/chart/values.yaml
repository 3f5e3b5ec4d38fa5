# Install into the namespace of the controller that strew replaces, after scaling that to zero.

# applicationset, policy or pipeline.
api: applicationset

image:
  # An image with strew as its entrypoint, and git and ssh on its PATH.
  repository: strew
  # The chart's appVersion, if empty.
  tag: ""

# Replicas elect a leader, and the others stand by.
replicas: 1

# More flags for `strew run`, such as --policy=create-update.
extraArgs: []

# More rules for strew's Role: get, list and watch on whatever custom modules are granted.
extraRules: []

# More rules for the ClusterRole that policy and pipeline have.
extraClusterRules: []

# For pipeline: with "capsule", Stages' namespaces belong to the Tenant edp-workload-NAMESPACE.
tenancyEngine: none
capsuleTenant:
  create: true
  # More of the Tenant's spec, such as quotas.
  spec: {}

resources: {}
