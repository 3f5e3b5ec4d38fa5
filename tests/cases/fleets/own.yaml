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
---
{apiVersion: v1, kind: Secret, metadata: {name: forge, labels: {app.kubernetes.io/part-of: argocd, argocd.argoproj.io/secret-type: scm-creds}}, stringData: {token: t0ken, wrong: guess}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: inventory}, data: {baseUrl: "https://forge.example.com/plugin", token: "$forge:token"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: locked-inventory}, data: {baseUrl: "https://forge.example.com/plugin", token: "$forge:wrong"}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: placement}
data: {apiVersion: example.com/v1, kind: decisions, statusListKey: decisions, matchKey: clusterName}
---
apiVersion: example.com/v1
kind: Decision
metadata: {name: first, labels: {placement: all}}
status: {decisions: [{clusterName: prod, score: 1000000, ratio: 0.5, reasons: [a, b]}, {clusterName: unknown}, {clusterName: in-cluster}]}
---
apiVersion: example.com/v1
kind: Decision
metadata: {name: second, labels: {placement: all}}
status: {decisions: [{clusterName: Dev_One}]}
---
apiVersion: example.com/v1
kind: Decision
metadata: {name: undecided, labels: {placement: all}}
