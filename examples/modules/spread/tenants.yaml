apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: tenants
spec:
  goTemplate: true
  generators:
    - plugin:
        configMapRef: {name: spread}
        input:
          parameters:
            tenants: {matchLabels: {example.com/tenant: "true"}}
            clusters: {matchLabels: {environment: production}}
            replicas: 1
  template:
    metadata:
      name: "{{.tenant}}-{{.cluster}}"
      labels: {plan: "{{.data.plan}}"}
    spec:
      project: default
      source: {repoURL: "https://git.example.com/apps.git", path: tenant}
      destination: {server: "{{.server}}", namespace: "{{.tenant}}"}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: acme
  namespace: argocd
  labels: {example.com/tenant: "true"}
data: {plan: gold}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: globex
  namespace: argocd
  labels: {example.com/tenant: "true"}
data: {plan: basic}
