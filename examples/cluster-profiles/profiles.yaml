# One Application for each ClusterProfile of the Cluster Inventory API, with no code:
#   strew render examples/cluster-profiles
apiVersion: v1
kind: ConfigMap
metadata:
  name: cluster-profiles
  namespace: argocd
  labels: {strew.dev/module: generator}
data:
  module.yaml: |
    builtin: objects
    grants:
      objects: [{apiVersion: multicluster.x-k8s.io/v1alpha1, kind: ClusterProfile, namespaces: [fleet]}]
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: monitoring, namespace: argocd}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - plugin:
        configMapRef: {name: cluster-profiles}
        input:
          parameters:
            apiVersion: multicluster.x-k8s.io/v1alpha1
            kind: ClusterProfile
            namespace: fleet
            selector: {matchLabels: {env: prod}}
  template:
    metadata:
      name: "monitoring-{{.nameNormalized}}"
    spec:
      project: default
      source:
        repoURL: https://git.example.com/platform/addons.git
        path: monitoring
        helm: {kubeVersion: "{{.status.version.kubernetes}}"}
      destination: {name: "{{.name}}", namespace: monitoring}
---
apiVersion: multicluster.x-k8s.io/v1alpha1
kind: ClusterProfile
metadata: {name: east, namespace: fleet, labels: {env: prod}}
spec: {displayName: east, clusterManager: {name: open-cluster-management}}
status: {version: {kubernetes: 1.33.2}}
---
apiVersion: multicluster.x-k8s.io/v1alpha1
kind: ClusterProfile
metadata: {name: lab, namespace: fleet, labels: {env: dev}}
spec: {displayName: lab, clusterManager: {name: open-cluster-management}}
status: {version: {kubernetes: 1.34.0}}
