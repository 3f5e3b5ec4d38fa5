apiVersion: apps/v1
kind: Deployment
metadata:
  name: cd-pipeline-operator
spec:
  # The two controllers must never overlap.
  strategy: {type: Recreate, rollingUpdate: null}
  template:
    spec:
      containers:
        - name: cd-pipeline-operator
          image: strew
