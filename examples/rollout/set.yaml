# A set whose commits are synced to the canary first. The controller needs --enable-progressive-syncs.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: web
  namespace: argocd
  annotations:
    strew.dev/rollout: |
      minSuccessTime: 1m
      progressDeadline: 10m
      approve: [2]
      onFailure: rollback
spec:
  goTemplate: true
  generators:
    - list:
        elements:
          - {name: canary, ring: canary}
          - {name: east, ring: prod}
          - {name: west, ring: prod}
  strategy:
    type: RollingSync
    rollingSync:
      steps:
        - matchExpressions: [{key: ring, operator: In, values: [canary]}]
        - matchExpressions: [{key: ring, operator: In, values: [prod]}]
          maxUpdate: 1
  template:
    metadata:
      name: web-{{.name}}
      labels: {ring: "{{.ring}}"}
    spec:
      project: default
      source: {repoURL: https://git.example.com/apps.git, targetRevision: main, path: web}
      destination: {server: https://kubernetes.default.svc, namespace: "web-{{.name}}"}
