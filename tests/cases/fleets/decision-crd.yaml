# A kind for the clusterDecisionResource generator, and a Role by which strew reads it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: decisions.example.com}
spec:
  group: example.com
  names: {kind: Decision, plural: decisions}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: decisions}
rules: [{apiGroups: [example.com], resources: [decisions], verbs: [get, list, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: decisions}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: decisions}
subjects: [{kind: ServiceAccount, name: strew}]
