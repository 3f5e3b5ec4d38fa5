# Argo CD's cluster Secrets. Rendering needs no credentials, so they are left out.
apiVersion: v1
kind: Secret
metadata:
  name: staging
  labels: {argocd.argoproj.io/secret-type: cluster, environment: staging}
stringData: {name: staging, server: "https://staging.example.com"}
---
apiVersion: v1
kind: Secret
metadata:
  name: prod-eu
  labels: {argocd.argoproj.io/secret-type: cluster, environment: production}
stringData: {name: prod-eu, server: "https://prod-eu.example.com"}
---
apiVersion: v1
kind: Secret
metadata:
  name: prod-us
  labels: {argocd.argoproj.io/secret-type: cluster, environment: production}
stringData: {name: prod-us, server: "https://prod-us.example.com"}
