apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: platform
spec:
  sourceRepos: ["*"]
  destinations: [{name: "*", namespace: "*"}]
