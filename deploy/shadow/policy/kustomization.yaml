namespace: open-cluster-management
resources: [../base, rbac.yaml]
patches:
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args
        value: [run, policy, "--metrics-bind-address=:8080", --enable-webhooks=false]
