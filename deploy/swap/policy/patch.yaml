apiVersion: apps/v1
kind: Deployment
metadata:
  name: governance-policy-propagator
spec:
  # The two controllers must never overlap.
  strategy: {type: Recreate, rollingUpdate: null}
  template:
    spec:
      containers:
        - name: governance-policy-propagator
          image: strew
