apiVersion: v1
kind: Secret
metadata:
  name: dev
  labels: {argocd.argoproj.io/secret-type: cluster, env: dev, example.com/tier: "1"}
  annotations: {repo: "https://git.example.com/apps.git", folder: apps}
stringData: {name: Dev_One, server: "https://dev.test/", config: "{}"}
---
apiVersion: v1
kind: Secret
metadata:
  name: prod
  labels: {argocd.argoproj.io/secret-type: cluster, env: prod, region: eu}
stringData: {name: prod, server: "https://prod.test", project: team, config: "{}"}
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: team}
spec: {}
