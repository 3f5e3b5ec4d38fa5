{{- if eq .Values.api "policy" }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-{{ .Release.Namespace }}
rules:
  # Hub templates may look up any kind. strew confines them to their policy's namespace.
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [get, list, watch]
  - apiGroups: [policy.open-cluster-management.io]
    resources: [policies, policyautomations]
    verbs: [list, watch, create, update, patch, delete]
  - apiGroups: [policy.open-cluster-management.io]
    resources: [policies/status, policysets/status, policyautomations/status]
    verbs: [patch]
  # Some clusters ask for this of whoever sets blockOwnerDeletion.
  - apiGroups: [policy.open-cluster-management.io]
    resources: [policies/finalizers, policyautomations/finalizers]
    verbs: [update]
  # A staged Policy's earlier revisions.
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [create, delete]
  - apiGroups: [""]
    resources: [secrets, serviceaccounts/token]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [policy-encryption-key]
    verbs: [update]
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [tower.ansible.com]
    resources: [ansiblejobs]
    verbs: [create]
  # For --secure-metrics.
  - apiGroups: [authentication.k8s.io, authorization.k8s.io]
    resources: [tokenreviews, subjectaccessreviews]
    verbs: [create]
  {{- with .Values.extraClusterRules }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}
