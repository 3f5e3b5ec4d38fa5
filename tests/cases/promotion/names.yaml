# Warehouses that no controller polls, each with Freight that is made by hand.
named-commit:
  subscriptions: [{git: {repoURL: "https://Git.Example.test/Team/Apps.git/"}}]
  freight: {commits: [{repoURL: "https://Git.Example.test/Team/Apps.git/", id: 0123abc}]}
named-tag:
  subscriptions: [{git: {repoURL: "git@git.example.test:team/apps.git"}}]
  freight: {commits: [{repoURL: "git@git.example.test:team/apps.git", id: 0123abc, tag: "1.10"}]}
named-mixed:
  subscriptions:
  - image: {repoURL: docker.io/library/nginx}
  - chart: {repoURL: "oci://registry.example.test/charts/shop"}
  - chart: {repoURL: "https://Charts.example.test/", name: base}
  freight:
    images: [{repoURL: docker.io/library/nginx, tag: "1.29", digest: "sha256:abc"}]
    charts:
    - {repoURL: "oci://registry.example.test/charts/shop", version: 1.0.0+build}
    - {repoURL: "https://Charts.example.test/", name: base, version: 0.1.0}
named-port:
  subscriptions: [{chart: {repoURL: "https://charts.example.test:8443", name: base}}]
  freight: {charts: [{repoURL: "https://charts.example.test:8443", name: base, version: 0.1.0}]}
named-path:
  subscriptions: [{chart: {repoURL: "https://charts.example.test:8443/Stable/", name: base}}]
  freight: {charts: [{repoURL: "https://charts.example.test:8443/Stable/", name: base, version: 0.1.0}]}
