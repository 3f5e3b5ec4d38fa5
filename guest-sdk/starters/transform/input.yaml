# The objects that `strew module run` puts before the transform.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: web
  labels: {team: shop}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: orphan
