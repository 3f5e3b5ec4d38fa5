apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: strew-shadow
rules:
  - apiGroups: [v2.edp.epam.com, argoproj.io, ""]
    resources: [cdpipelines, stages, codebases, codebaseimagestreams, gitservers, applicationsets, configmaps, secrets]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: strew-shadow
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: strew-shadow}
subjects: [{kind: ServiceAccount, name: strew-shadow}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: strew-shadow-pipeline
rules:
  - apiGroups: ["", rbac.authorization.k8s.io]
    resources: [namespaces, rolebindings]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: strew-shadow-pipeline
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: strew-shadow-pipeline}
subjects: [{kind: ServiceAccount, name: strew-shadow}]
