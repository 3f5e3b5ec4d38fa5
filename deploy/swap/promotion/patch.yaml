apiVersion: apps/v1
kind: Deployment
metadata:
  name: kargo-controller
spec:
  # The two controllers must never overlap.
  strategy: {type: Recreate, rollingUpdate: null}
  template:
    spec:
      containers:
        - name: controller
          image: strew
