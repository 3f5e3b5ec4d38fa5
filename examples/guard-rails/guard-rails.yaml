# Two transforms that need no code. Try them with: strew render examples/fleet examples/guard-rails
apiVersion: v1
kind: ConfigMap
metadata:
  name: owner-label
  namespace: argocd
  labels: {strew.dev/module: transform}
data:
  module.yaml: |
    builtin: patch
    match: {kinds: [Application]}
    config:
      merge:
        metadata:
          labels: {owner: platform}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: guard-rails
  namespace: argocd
  labels: {strew.dev/module: transform}
data:
  module.yaml: |
    builtin: cel
    match: {kinds: [Application]}
    order: 100
    config:
      rules:
        - name: no-system-namespaces
          expression: >-
            !has(object.spec.destination.namespace) ||
            !object.spec.destination.namespace.startsWith('kube-')
          message: nothing is deployed to a kube- namespace
