# As much of Open Cluster Management's CRD as the cases need, and a Role by which strew reads it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: placementdecisions.cluster.open-cluster-management.io}
spec:
  group: cluster.open-cluster-management.io
  names: {kind: PlacementDecision, plural: placementdecisions}
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: decisions}
rules: [{apiGroups: [cluster.open-cluster-management.io], resources: [placementdecisions], verbs: [get, list, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: decisions}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: decisions}
subjects: [{kind: ServiceAccount, name: strew}]
