# A Policy whose edits reach the canary first, and prod only after a soak and an approval.
apiVersion: policy.open-cluster-management.io/v1
kind: Policy
metadata:
  name: pod-security
  namespace: policies
  annotations:
    strew.dev/rollout: |
      waves:
        - {name: canary, clusters: {matchLabels: {ring: canary}}}
        - {name: prod, clusters: {matchLabels: {ring: prod}}}
      maxConcurrency: 50%
      minSuccessTime: 1m
      progressDeadline: 10m
      approve: [prod]
      gates: [office-hours]
      onFailure: rollback
spec:
  disabled: false
  remediationAction: enforce
  policy-templates:
    - objectDefinition:
        apiVersion: policy.open-cluster-management.io/v1
        kind: ConfigurationPolicy
        metadata: {name: pod-security}
        spec:
          object-templates:
            - complianceType: musthave
              objectDefinition:
                apiVersion: v1
                kind: Namespace
                metadata:
                  name: web
                  labels: {pod-security.kubernetes.io/enforce: baseline}
---
apiVersion: policy.open-cluster-management.io/v1
kind: PlacementBinding
metadata: {name: pod-security, namespace: policies}
placementRef: {apiGroup: cluster.open-cluster-management.io, kind: Placement, name: everywhere}
subjects:
  - {apiGroup: policy.open-cluster-management.io, kind: Policy, name: pod-security}
