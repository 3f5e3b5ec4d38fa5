namespace: krci
resources: [../base, rbac.yaml]
patches:
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args
        value: [run, pipeline, "--metrics-bind-address=:8080", --metrics-secure=false, --enable-webhooks=false]
