# One Policy, filled in for each cluster from its labels and a ConfigMap.
apiVersion: policy.open-cluster-management.io/v1
kind: Policy
metadata: {name: quota, namespace: policies}
spec:
  disabled: false
  remediationAction: enforce
  policy-templates:
    - objectDefinition:
        apiVersion: policy.open-cluster-management.io/v1
        kind: ConfigurationPolicy
        metadata: {name: quota}
        spec:
          object-templates:
            - complianceType: musthave
              objectDefinition:
                apiVersion: v1
                kind: ResourceQuota
                metadata: {name: pods, namespace: default}
                spec:
                  hard:
                    pods: '{{hub fromConfigMap "" "pods" .ManagedClusterLabels.environment hub}}'
---
apiVersion: v1
kind: ConfigMap
metadata: {name: pods, namespace: policies}
data: {development: "20", production: "200"}
---
apiVersion: policy.open-cluster-management.io/v1
kind: PlacementBinding
metadata: {name: quota, namespace: policies}
placementRef: {apiGroup: cluster.open-cluster-management.io, kind: Placement, name: everywhere}
subjects: [{apiGroup: policy.open-cluster-management.io, kind: Policy, name: quota}]
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata: {name: everywhere, namespace: policies}
spec: {}
