apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-applicationset-controller
spec:
  # The two controllers must never overlap.
  strategy: {type: Recreate, rollingUpdate: null}
  template:
    spec:
      containers:
        - name: argocd-applicationset-controller
          image: strew
