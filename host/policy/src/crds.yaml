# The policy kinds refuse what upstream's CRDs refuse. The kinds that strew only reads are left open.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policies.policy.open-cluster-management.io
spec:
  group: policy.open-cluster-management.io
  scope: Namespaced
  names: {kind: Policy, plural: policies, shortNames: [plc]}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    additionalPrinterColumns:
    - {name: Remediation action, type: string, jsonPath: .spec.remediationAction}
    - {name: Compliance state, type: string, jsonPath: .status.compliant}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [disabled, policy-templates]
            properties:
              disabled: {type: boolean}
              copyPolicyMetadata: {type: boolean}
              remediationAction: {type: string, enum: [Inform, inform, Enforce, enforce]}
              hubTemplateOptions:
                type: object
                properties:
                  serviceAccountName: {type: string}
              dependencies: &dependencies
                type: array
                items:
                  type: object
                  required: [apiVersion, kind, name, compliance]
                  properties:
                    apiVersion: {type: string}
                    kind: {type: string}
                    name: {type: string}
                    namespace: {type: string}
                    compliance: &compliance {type: string, enum: [Compliant, Pending, NonCompliant]}
                  # These two kinds are always looked for in the cluster's own namespace.
                  anyOf:
                  - properties: {namespace: {maxLength: 0}}
                  - not: {properties: {kind: {enum: [CertificatePolicy, ConfigurationPolicy]}}}
              policy-templates:
                type: array
                items:
                  type: object
                  required: [objectDefinition]
                  properties:
                    objectDefinition: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    extraDependencies: *dependencies
                    ignorePending: {type: boolean}
          status:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              compliant: *compliance
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: placementbindings.policy.open-cluster-management.io
spec:
  group: policy.open-cluster-management.io
  scope: Namespaced
  names: {kind: PlacementBinding, plural: placementbindings, shortNames: [pb]}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        required: [placementRef, subjects]
        properties:
          placementRef:
            type: object
            required: [apiGroup, kind, name]
            properties:
              apiGroup: {type: string}
              kind: {type: string}
              name: &name {type: string, minLength: 1}
            oneOf:
            - properties: {apiGroup: {enum: [cluster.open-cluster-management.io]}, kind: {enum: [Placement]}}
            - properties: {apiGroup: {enum: [apps.open-cluster-management.io]}, kind: {enum: [PlacementRule]}}
          subjects:
            type: array
            minItems: 1
            items:
              type: object
              required: [apiGroup, kind, name]
              properties:
                apiGroup: {type: string, enum: [policy.open-cluster-management.io]}
                kind: {type: string, enum: [Policy, PolicySet]}
                name: *name
          bindingOverrides:
            type: object
            properties:
              remediationAction: {type: string, enum: [Enforce, enforce]}
          subFilter: {type: string, enum: [restricted]}
          status: {type: object}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policysets.policy.open-cluster-management.io
spec:
  group: policy.open-cluster-management.io
  scope: Namespaced
  names: {kind: PolicySet, plural: policysets, shortNames: [plcset]}
  versions:
  - name: v1beta1
    served: true
    storage: true
    subresources: {status: {}}
    additionalPrinterColumns:
    - {name: Compliance state, type: string, jsonPath: .status.compliant}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [policies]
            properties:
              description: {type: string}
              policies: {type: array, items: &name {type: string, minLength: 1}}
              exclusions:
                type: array
                items:
                  type: object
                  required: [policyName, clusterNames]
                  properties:
                    policyName: *name
                    clusterNames: {type: array, minItems: 1, items: *name}
                    reason: {type: string}
          status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policyautomations.policy.open-cluster-management.io
spec:
  group: policy.open-cluster-management.io
  scope: Namespaced
  names: {kind: PolicyAutomation, plural: policyautomations, shortNames: [plca]}
  versions:
  - name: v1beta1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [automationDef, mode, policyRef]
            properties:
              policyRef: &name {type: string, minLength: 1}
              mode: {type: string, enum: [once, everyEvent, disabled]}
              eventHook: {type: string, enum: [noncompliant], default: noncompliant}
              delayAfterRunSeconds: &count {type: integer, minimum: 0}
              rescanAfter: {type: string}
              automationDef:
                type: object
                required: [name, secret]
                properties:
                  name: *name
                  secret: *name
                  type: {type: string}
                  extra_vars: &open {type: object, x-kubernetes-preserve-unknown-fields: true}
                  jobTtl: *count
                  policyViolationsLimit: *count
          status: *open
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: managedclusters.cluster.open-cluster-management.io
spec:
  group: cluster.open-cluster-management.io
  scope: Cluster
  names: {kind: ManagedCluster, plural: managedclusters}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: placements.cluster.open-cluster-management.io
spec:
  group: cluster.open-cluster-management.io
  scope: Namespaced
  names: {kind: Placement, plural: placements}
  versions:
  - name: v1beta1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: placementdecisions.cluster.open-cluster-management.io
spec:
  group: cluster.open-cluster-management.io
  scope: Namespaced
  names: {kind: PlacementDecision, plural: placementdecisions}
  versions:
  - name: v1beta1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: placementrules.apps.open-cluster-management.io
spec:
  group: apps.open-cluster-management.io
  scope: Namespaced
  names: {kind: PlacementRule, plural: placementrules}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
