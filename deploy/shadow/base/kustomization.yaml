# Its labels are none of the running controller's, so no Service of that one selects it.
resources: [shadow.yaml]
labels:
  - pairs: {app.kubernetes.io/name: strew-shadow}
    includeSelectors: true
