apiVersion: v1
kind: Secret
metadata:
  name: dev
  labels: {argocd.argoproj.io/secret-type: cluster, environment: dev, use-kafka: "false"}
stringData: {name: dev, server: "https://1.2.3.4"}
---
apiVersion: v1
kind: Secret
metadata:
  name: prod
  labels: {argocd.argoproj.io/secret-type: cluster, environment: prod}
stringData: {name: prod, server: "https://2.4.6.8"}
---
apiVersion: v1
kind: Secret
metadata:
  name: specific
  labels: {argocd.argoproj.io/secret-type: cluster, environment: prod}
stringData: {name: specific, server: "https://some-specific-cluster"}
---
{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: my-project}, spec: {}}
---
{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: dev}, spec: {}}
---
{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: prod}, spec: {}}
---
{apiVersion: v1, kind: Secret, metadata: {name: github-token, labels: {argocd.argoproj.io/secret-type: scm-creds}}, stringData: {token: t0ken}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: ocm-placement}
data: {apiVersion: example.com/v1, kind: decisions, statusListKey: decisions, matchKey: clusterName}
---
apiVersion: example.com/v1
kind: Decision
metadata: {name: test-placement}
status: {decisions: [{clusterName: dev}, {clusterName: prod}]}
