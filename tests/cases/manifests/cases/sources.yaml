# Which sources count, and where their files come from. Each case is the Application of that name.
#
#   source    is merged into a source for the case's own folder in the git repository
#   spec      is merged into the spec instead, for `sources` and `sourceHydrator`
#   files     are written to that folder, and `links` are symbolic links in it
#   settings  is the data of argocd-cm
#
# The hosts under `.test` stand for loopback servers.

.git: &git https://git.test/apps.git
.echo: &echo {repoURL: *git, path: charts/echo}

several-sources:
  spec:
    source: {repoURL: *git, path: kustomize/base}
    sources: [*echo, {repoURL: *git, path: plain/below}]
empty-source-list:
  spec: {source: *echo, sources: []}
one-source-fails:
  spec:
    sources: [*echo, {repoURL: *git, path: absent}]
hydrator:
  spec:
    source: *echo
    sourceHydrator:
      drySource: {repoURL: *git, path: charts/echo, targetRevision: main}
      syncSource: {targetBranch: other, path: revision}

at-head: {source: {path: revision, targetRevision: HEAD}}
at-branch: {source: {path: revision, targetRevision: other}}
at-tag: {source: {path: revision, targetRevision: v1.0.0}}
at-commit: {source: {path: revision, targetRevision: FIRST_COMMIT}}
at-range: {source: {path: revision, targetRevision: 1.x}}
at-wide-range: {source: {path: revision, targetRevision: ">=1.0.0"}}
at-empty-range: {source: {path: revision, targetRevision: 7.x}}
at-prefixed-range: {source: {path: revision, targetRevision: "1.*", tagPrefix: app/}}
at-prefixed-version: {source: {path: revision, targetRevision: v1.5.0, tagPrefix: app/}}
at-absent-branch: {source: {path: revision, targetRevision: absent}}
in-submodule: {source: {path: submodule/revision}}

chart-version: {source: {repoURL: "http://charts.test", chart: echo, targetRevision: 1.2.0}}
chart-short-version: {source: {repoURL: "http://charts.test", chart: echo, targetRevision: "1.2"}}
chart-range: {source: {repoURL: "http://charts.test", chart: echo, targetRevision: "~1"}}
chart-latest: {source: {repoURL: "https://charts.test", chart: echo, targetRevision: "*"}}
chart-prerelease: {source: {repoURL: "http://charts.test", chart: echo, targetRevision: ">=2.0.0-0"}}
chart-absent-version: {source: {repoURL: "http://charts.test", chart: echo, targetRevision: 9.0.0}}
chart-absent: {source: {repoURL: "http://charts.test", chart: absent, targetRevision: 1.0.0}}
chart-in-registry: {source: {repoURL: registry.test/charts, chart: echo, targetRevision: 1.2.0}}
chart-range-in-registry: {source: {repoURL: registry.test/charts, chart: echo, targetRevision: 1.x}}

artifact: {source: {repoURL: "oci://registry.test/manifests", path: plain, targetRevision: v1.0.0}}
artifact-range: {source: {repoURL: "oci://registry.test/manifests", path: kustomize/base, targetRevision: 1.x}}
artifact-uncompressed: {source: {repoURL: "oci://registry.test/manifests", path: plain/below, targetRevision: tar}}
artifact-of-other-type: {source: {repoURL: "oci://registry.test/manifests", path: plain, targetRevision: other}}
artifact-chart: {source: {repoURL: "oci://registry.test/charts/echo", path: ., targetRevision: 1.2.0}}
artifact-by-digest: {source: {repoURL: "oci://registry.test/charts/echo", path: ., targetRevision: CHART_DIGEST}}
artifact-without-path:
  spec:
    sources: [{repoURL: "oci://registry.test/charts/echo", targetRevision: 1.2.0}]

path-absolute: {source: {path: /plain}}
path-outside: {source: {path: ../plain}}
path-roundabout: {source: {path: ./values/../plain/below/}}
path-missing: {source: {path: absent}}
path-of-file: {source: {path: plain/one.yaml}}
path-empty: {source: {path: "", targetRevision: other}}
path-empty-among-sources:
  spec:
    sources: [{repoURL: *git, targetRevision: other}]
link-leads-out: {source: {path: revision, targetRevision: escaping}}
