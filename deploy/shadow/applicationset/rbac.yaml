apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: strew-shadow
rules:
  - apiGroups: [argoproj.io]
    resources: [applications, applicationsets, appprojects]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: strew-shadow
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: strew-shadow}
subjects: [{kind: ServiceAccount, name: strew-shadow}]
