# Each API's admission webhooks. The scopes and failure policies are upstream's.
policy:
  group: policy.open-cluster-management.io
  version: v1
  failurePolicy: Ignore
  validate:
    - {kind: policy, resources: [policies], operations: [CREATE, UPDATE]}
    - {kind: policyset, version: v1beta1, resources: [policysets], operations: [CREATE, UPDATE]}
pipeline:
  group: v2.edp.epam.com
  version: v1
  failurePolicy: Fail
  ownNamespaceOnly: true
  validate:
    - {kind: cdpipeline, resources: [cdpipelines], operations: [UPDATE, DELETE]}
    - {kind: stage, resources: [stages], operations: [CREATE, UPDATE, DELETE]}
promotion:
  group: kargo.akuity.io
  version: v1alpha1
  failurePolicy: Fail
  sideEffects: NoneOnDryRun
  mutate:
    - {kind: freight, resources: [freights], operations: [CREATE, UPDATE]}
    - {kind: promotion, resources: [promotions], operations: [CREATE, UPDATE]}
    - {kind: stage, resources: [stages], operations: [CREATE, UPDATE]}
    - {kind: warehouse, resources: [warehouses], operations: [CREATE, UPDATE]}
  validate:
    - {kind: clusterconfig, resources: [clusterconfigs], operations: [CREATE, UPDATE]}
    - {kind: clusterpromotiontask, resources: [clusterpromotiontasks], operations: [CREATE, UPDATE]}
    - {kind: freight, resources: [freights, freights/status], operations: [CREATE, UPDATE, DELETE]}
    - {kind: project, resources: [projects], operations: [CREATE]}
    - {kind: projectconfig, resources: [projectconfigs], operations: [CREATE, UPDATE]}
    - {kind: promotion, resources: [promotions], operations: [CREATE, UPDATE, DELETE]}
    - {kind: promotiontask, resources: [promotiontasks], operations: [CREATE, UPDATE]}
    - {kind: stage, resources: [stages], operations: [CREATE, UPDATE]}
    - {kind: warehouse, resources: [warehouses], operations: [CREATE, UPDATE]}
    - kind: replicated-resource
      version: v1
      label: kargo.akuity.io/replicated-from
      resources: [configmaps, secrets]
      operations: [CREATE, UPDATE, DELETE]
