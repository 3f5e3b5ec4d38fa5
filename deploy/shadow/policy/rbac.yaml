apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: strew-shadow-policy
rules:
  # Hub templates may look up any kind.
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: strew-shadow-policy
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: strew-shadow-policy}
subjects: [{kind: ServiceAccount, name: strew-shadow}]
