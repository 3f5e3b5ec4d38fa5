# What Argo CD made of each Application. Written by the manifests benchmark.
always-excluded:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: always-excluded:/ConfigMap:home/a
    name: a
    namespace: home
annotation-is-no-string: fails
annotation-is-null: fails
annotations-are-null:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: annotations-are-null:/ConfigMap:home/a
    labels: null
    name: a
    namespace: home
annotations-clash: fails
any-extension:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: any-extension:/ConfigMap:home/five
    name: five
    namespace: home
app-of-apps:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: app-of-apps:argoproj.io/Application:argocd/child
    name: child
    namespace: argocd
  spec:
    destination:
      name: in-cluster
    project: default
    source:
      path: plain
      repoURL: https://git.test/apps.git
artifact:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: artifact:/ConfigMap:home/four
    name: four
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: artifact:/ConfigMap:home/one
    name: one
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: artifact:/ConfigMap:home/three
    name: three
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: artifact:/ConfigMap:home/two
    name: two
    namespace: home
artifact-by-digest:
- apiVersion: v1
  data:
    release: home/artifact-by-digest
    values: '{"from":"defaults"}'
    version: 1.2.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: artifact-by-digest:/ConfigMap:home/echo
    name: echo
    namespace: home
artifact-chart:
- apiVersion: v1
  data:
    release: home/artifact-chart
    values: '{"from":"defaults"}'
    version: 1.2.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: artifact-chart:/ConfigMap:home/echo
    name: echo
    namespace: home
artifact-of-other-type: fails
artifact-range:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: artifact-range:apps/Deployment:home/web
    name: web
    namespace: home
  spec:
    selector:
      matchLabels:
        app: web
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - image: nginx:1.0
          name: web
artifact-uncompressed:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: artifact-uncompressed:/ConfigMap:home/six
    name: six
    namespace: home
artifact-without-path: []
as-written:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: as-written:apps/Deployment:own/own-web-own
      note: own
    labels:
      tier: own
    name: own-web-own
    namespace: own
  spec:
    minReadySeconds: 1
    replicas: 9
    selector:
      matchLabels:
        app: web
        tier: own
    template:
      metadata:
        annotations:
          note: own
        labels:
          app: web
          tier: own
      spec:
        containers:
        - image: nginx:own
          name: web
at-absent-branch: fails
at-branch:
- apiVersion: v1
  data:
    a: b
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: at-branch:/ConfigMap:home/other
    name: other
    namespace: home
at-commit:
- apiVersion: v1
  data:
    a: b
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: at-commit:/ConfigMap:home/v1.0.0
    name: v1.0.0
    namespace: home
at-empty-range: fails
at-head:
- apiVersion: v1
  data:
    a: b
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: at-head:/ConfigMap:home/main
    name: main
    namespace: home
at-prefixed-range:
- apiVersion: v1
  data:
    a: b
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: at-prefixed-range:/ConfigMap:home/app-v1.5.0
    name: app-v1.5.0
    namespace: home
at-prefixed-version:
- apiVersion: v1
  data:
    a: b
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: at-prefixed-version:/ConfigMap:home/app-v1.5.0
    name: app-v1.5.0
    namespace: home
at-range:
- apiVersion: v1
  data:
    a: b
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: at-range:/ConfigMap:home/v1.2.0
    name: v1.2.0
    namespace: home
at-tag:
- apiVersion: v1
  data:
    a: b
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: at-tag:/ConfigMap:home/v1.0.0
    name: v1.0.0
    namespace: home
at-wide-range:
- apiVersion: v1
  data:
    a: b
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: at-wide-range:/ConfigMap:home/v2.0.0
    name: v2.0.0
    namespace: home
broken-manifest: fails
byte-order-mark:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: byte-order-mark:/ConfigMap:home/a
    name: a
    namespace: home
capabilities-of-cluster:
- apiVersion: v1
  data:
    apps_v1: "true"
    apps_v1_Deployment: "true"
    example.com_v1: "true"
    example.com_v1_Widget: "true"
    lookup: '{}'
    own.example.com_v2: "false"
    version: v1.31.4
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: capabilities-of-cluster:/ConfigMap:home/cluster
    name: cluster
    namespace: home
capabilities-of-source:
- apiVersion: v1
  data:
    apps_v1: "true"
    apps_v1_Deployment: "false"
    example.com_v1: "false"
    example.com_v1_Widget: "false"
    lookup: '{}'
    own.example.com_v2: "true"
    version: v1.30.2
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: capabilities-of-source:/ConfigMap:home/cluster
    name: cluster
    namespace: home
capital-kustomization:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: capital-kustomization:/ConfigMap:home/built-plain
    name: built-plain
    namespace: home
chart-absent: fails
chart-absent-version: fails
chart-capabilities:
- apiVersion: v1
  data:
    apps_v1: "true"
    apps_v1_Deployment: "true"
    example.com_v1: "true"
    example.com_v1_Widget: "true"
    lookup: '{}'
    own.example.com_v2: "false"
    version: v1.29.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: chart-capabilities:/ConfigMap:home/cluster
    name: cluster
    namespace: home
chart-enabled:
- apiVersion: v1
  data:
    release: default/r
    values: '{"from":"inline"}'
    version: 1.2.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: chart-enabled:/ConfigMap:home/echo
    name: echo
    namespace: home
chart-in-registry:
- apiVersion: v1
  data:
    release: home/chart-in-registry
    values: '{"from":"defaults"}'
    version: 1.2.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: chart-in-registry:/ConfigMap:home/echo
    name: echo
    namespace: home
chart-latest:
- apiVersion: v1
  data:
    release: home/chart-latest
    values: '{"from":"defaults"}'
    version: 2.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: chart-latest:/ConfigMap:home/echo
    name: echo
    namespace: home
chart-not-enabled: fails
chart-only-below:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: chart-only-below:/ConfigMap:home/plain
    name: plain
    namespace: home
chart-prerelease:
- apiVersion: v1
  data:
    release: home/chart-prerelease
    values: '{"from":"defaults"}'
    version: 2.1.0-rc.1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: chart-prerelease:/ConfigMap:home/echo
    name: echo
    namespace: home
chart-range:
- apiVersion: v1
  data:
    release: home/chart-range
    values: '{"from":"defaults"}'
    version: 1.2.5
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: chart-range:/ConfigMap:home/echo
    name: echo
    namespace: home
chart-range-in-registry:
- apiVersion: v1
  data:
    release: home/chart-range-in-registry
    values: '{"from":"defaults"}'
    version: 1.2.5
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: chart-range-in-registry:/ConfigMap:home/echo
    name: echo
    namespace: home
chart-short-version:
- apiVersion: v1
  data:
    release: home/chart-short-version
    values: '{"from":"defaults"}'
    version: 1.2.5
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: chart-short-version:/ConfigMap:home/echo
    name: echo
    namespace: home
chart-version:
- apiVersion: v1
  data:
    release: home/chart-version
    values: '{"from":"defaults"}'
    version: 1.2.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: chart-version:/ConfigMap:home/echo
    name: echo
    namespace: home
component-missing: fails
components:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: components:apps/Deployment:home/web
      component: added
    name: web
    namespace: home
  spec:
    selector:
      matchLabels:
        app: web
    template:
      metadata:
        annotations:
          component: added
        labels:
          app: web
      spec:
        containers:
        - image: nginx:1.0
          name: web
crds-and-hooks:
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: things.example.com
  spec:
    group: example.com
    names:
      kind: Thing
      plural: things
    scope: Namespaced
- apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: crds-and-hooks:batch/Job:home/migrate
      helm.sh/hook: pre-install
    name: migrate
    namespace: home
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: crds-and-hooks:/Pod:home/test
      helm.sh/hook: test
    name: test
    namespace: home
crds-and-tests-skipped:
- apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: crds-and-tests-skipped:batch/Job:home/migrate
      helm.sh/hook: pre-install
    name: migrate
    namespace: home
dependency-absent: fails
dependency-beside:
- apiVersion: v1
  data:
    release: home/dependency-beside
    values: '{"from":"defaults"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: dependency-beside:/ConfigMap:home/echo
    name: echo
    namespace: home
dependency-by-name:
- apiVersion: v1
  data:
    release: home/dependency-by-name
    values: '{"from":"defaults"}'
    version: 1.2.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: dependency-by-name:/ConfigMap:home/echo
    name: echo
    namespace: home
dependency-in-registry:
- apiVersion: v1
  data:
    release: home/dependency-in-registry
    values: '{"from":"defaults"}'
    version: 1.2.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: dependency-in-registry:/ConfigMap:home/echo
    name: echo
    namespace: home
dependency-lock-outdated: fails
dependency-locked:
- apiVersion: v1
  data:
    release: home/dependency-locked
    values: '{"from":"defaults"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: dependency-locked:/ConfigMap:home/echo
    name: echo
    namespace: home
dependency-of-older-chart:
- apiVersion: v1
  data:
    release: home/dependency-of-older-chart
    values: '{"from":"defaults"}'
    version: 1.2.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: dependency-of-older-chart:/ConfigMap:home/echo
    name: echo
    namespace: home
dependency-over-http:
- apiVersion: v1
  data:
    release: home/dependency-over-http
    values: '{"from":"parent"}'
    version: 1.2.5
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: dependency-over-http:/ConfigMap:home/echo
    name: echo
    namespace: home
dependency-over-https:
- apiVersion: v1
  data:
    release: home/dependency-over-https
    values: '{"from":"defaults"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: dependency-over-https:/ConfigMap:home/first
    name: first
    namespace: home
- apiVersion: v1
  data:
    release: home/dependency-over-https
    values: '{"from":"defaults"}'
    version: 2.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: dependency-over-https:/ConfigMap:home/second
    name: second
    namespace: home
dependency-vendored:
- apiVersion: v1
  data:
    release: home/dependency-vendored
    values: '{"from":"defaults"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: dependency-vendored:/ConfigMap:home/echo
    name: echo
    namespace: home
directory-block-with-include:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: directory-block-with-include:apps/Deployment:home/web
    name: web
    namespace: home
  spec:
    selector:
      matchLabels:
        app: web
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - image: nginx:1.0
          name: web
duplicates:
- apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: duplicates:batch/Job:home/
    generateName: job-
    namespace: home
- apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: duplicates:batch/Job:home/
    generateName: job-
    namespace: home
- apiVersion: v1
  data:
    from: last
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: duplicates:/ConfigMap:home/six
    name: six
    namespace: home
edits:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: edits:apps/Deployment:app/app-web-app
    name: app-web-app
    namespace: app
  spec:
    replicas: 3
    selector:
      matchLabels:
        app: web
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - image: mirror/nginx:2.0
          name: web
edits-replace:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: edits-replace:apps/Deployment:app/app-web-app
      note: own
    labels:
      tier: own
    name: app-web-app
    namespace: app
  spec:
    minReadySeconds: 1
    replicas: 3
    selector:
      matchLabels:
        app: web
        tier: own
    template:
      metadata:
        annotations:
          note: own
        labels:
          app: web
          tier: own
      spec:
        containers:
        - image: mirror/nginx:2.0
          name: web
empty-directory-block:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: empty-directory-block:apps/Deployment:home/web
    name: web
    namespace: home
  spec:
    selector:
      matchLabels:
        app: web
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - image: nginx:1.0
          name: web
empty-documents:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: empty-documents:/ConfigMap:home/a
    name: a
    namespace: home
empty-helm-block:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: empty-helm-block:apps/Deployment:home/web
    name: web
    namespace: home
  spec:
    selector:
      matchLabels:
        app: web
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - image: nginx:1.0
          name: web
empty-kustomize-block:
- apiVersion: v1
  data:
    release: home/empty-kustomize-block
    values: '{"from":"defaults"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: empty-kustomize-block:/ConfigMap:home/echo
    name: echo
    namespace: home
empty-source-list:
- apiVersion: v1
  data:
    release: home/empty-source-list
    values: '{"from":"defaults"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: empty-source-list:/ConfigMap:home/echo
    name: echo
    namespace: home
exclude-malformed:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: exclude-malformed:/ConfigMap:home/six
    name: six
    namespace: home
exclude-wins:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: exclude-wins:/ConfigMap:home/six
    name: six
    namespace: home
excluded:
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: things.example.com
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: excluded:/ConfigMap:home/homeless
    name: homeless
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: excluded:/ConfigMap:own/placed
    labels:
      a: b
    name: placed
    namespace: own
- apiVersion: v1
  kind: Namespace
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: excluded:/Namespace:home/space
    name: space
explicit-helm-switched-off:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: explicit-helm-switched-off:/ConfigMap:home/plain
    name: plain
    namespace: home
file-outside: fails
file-outside-allowed:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: file-outside-allowed:/ConfigMap:home/one
    name: one
    namespace: home
flat:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: flat:/ConfigMap:home/four
    name: four
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: flat:/ConfigMap:home/one
    name: one
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: flat:/ConfigMap:home/three
    name: three
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: flat:/ConfigMap:home/two
    name: two
    namespace: home
generators:
- apiVersion: v1
  data:
    A: b
    ARGOCD_APP_NAME: ""
    named: two
    text.txt: one
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: generators:/ConfigMap:home/p-a-t9m45db45b
    name: p-a-t9m45db45b
    namespace: home
glob:
- apiVersion: v1
  data:
    release: home/glob
    values: '{"a":true,"b":true,"from":"b"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: glob:/ConfigMap:home/echo
    name: echo
    namespace: home
glob-and-named:
- apiVersion: v1
  data:
    release: home/glob-and-named
    values: '{"a":true,"b":true,"c":true,"from":"b"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: glob-and-named:/ConfigMap:home/echo
    name: echo
    namespace: home
glob-of-any-depth:
- apiVersion: v1
  data:
    release: home/glob-of-any-depth
    values: '{"a":true,"b":true,"c":true,"d":true,"from":"d"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: glob-of-any-depth:/ConfigMap:home/echo
    name: echo
    namespace: home
glob-without-match: fails
helm-2: fails
helm-3:
- apiVersion: v1
  data:
    release: home/helm-3
    values: '{"from":"defaults"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: helm-3:/ConfigMap:home/echo
    name: echo
    namespace: home
helm-switched-off:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: helm-switched-off:/ConfigMap:home/plain
    name: plain
    namespace: home
helm-without-chart: fails
hydrator:
- apiVersion: v1
  data:
    a: b
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: hydrator:/ConfigMap:home/other
    name: other
    namespace: home
in-submodule:
- apiVersion: v1
  data:
    a: b
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: in-submodule:/ConfigMap:home/v1.0.0
    name: v1.0.0
    namespace: home
include-alternatives:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: include-alternatives:/ConfigMap:home/one
    name: one
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: include-alternatives:/ConfigMap:home/six
    name: six
    namespace: home
include-crosses-folders:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: include-crosses-folders:/ConfigMap:home/one
    name: one
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: include-crosses-folders:/ConfigMap:home/seven
    name: seven
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: include-crosses-folders:/ConfigMap:home/six
    name: six
    namespace: home
include-malformed: []
included:
- apiVersion: v1
  kind: Namespace
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: included:/Namespace:home/space
    name: space
json-empty: fails
json-twice: fails
json-unrelated: fails
jsonnet-fails: fails
jsonnet-gives-no-object: fails
jsonnet-import-missing: fails
jsonnet-library-functions:
- apiVersion: v1
  data:
    digests: 0cc175b9c0f1b6a831c399e269772661ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bbYQ==
    format: 03.14 [1] ff
    json: |-
      {
        "a": {

        },
        "b": [
          1
        ]
      }
    parsed: '{"a": [1, "b"]}'
    yaml: |-
      "a": 0.5
      "b":
      - 1
      - "two"
      - "c": null
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: jsonnet-library-functions:/ConfigMap:home/a
    name: a
    namespace: home
jsonnet-library-outside: fails
jsonnet-switched-off:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: jsonnet-switched-off:/ConfigMap:home/one
    name: one
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: jsonnet-switched-off:/ConfigMap:home/three
    name: three
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: jsonnet-switched-off:/ConfigMap:home/two
    name: two
    namespace: home
jsonnet-variables:
- apiVersion: v1
  data:
    code: '{"n": 2}'
    near: néar
    text: jsonnet-variables
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: jsonnet-variables:/ConfigMap:home/top-1
    name: top-1
    namespace: home
- apiVersion: v1
  data:
    code: '{"n": 2}'
    near: néar
    text: jsonnet-variables
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: jsonnet-variables:/ConfigMap:home/top-2
    name: top-2
    namespace: home
kustomization-beats-chart:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: kustomization-beats-chart:/ConfigMap:home/built-plain
    name: built-plain
    namespace: home
kustomization-yml:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: kustomization-yml:/ConfigMap:home/built-plain
    name: built-plain
    namespace: home
kustomize-switched-off: []
kustomize-without-kustomization: fails
labels:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: labels:apps/Deployment:home/web
      url: https://a.example.com/?b=c,d
    labels:
      tier: app
    name: web
    namespace: home
  spec:
    selector:
      matchLabels:
        app: web
        tier: app
    template:
      metadata:
        annotations:
          url: https://a.example.com/?b=c,d
        labels:
          app: web
          tier: app
      spec:
        containers:
        - image: nginx:1.0
          name: web
labels-clash: fails
labels-forced:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: labels-forced:apps/Deployment:own/own-web-own
      note: app
    labels:
      tier: app
    name: own-web-own
    namespace: own
  spec:
    minReadySeconds: 1
    replicas: 9
    selector:
      matchLabels:
        app: web
        tier: app
    template:
      metadata:
        annotations:
          note: app
        labels:
          app: web
          tier: app
      spec:
        containers:
        - image: nginx:own
          name: web
labels-in-templates:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: labels-in-templates:apps/Deployment:home/web
    labels:
      tier: app
    name: web
    namespace: home
  spec:
    selector:
      matchLabels:
        app: web
    template:
      metadata:
        labels:
          app: web
          tier: app
      spec:
        containers:
        - image: nginx:1.0
          name: web
labels-without-selector:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: labels-without-selector:apps/Deployment:home/web
    labels:
      tier: app
    name: web
    namespace: home
  spec:
    selector:
      matchLabels:
        app: web
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - image: nginx:1.0
          name: web
link-leads-out: fails
linked:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: linked:/ConfigMap:home/one
    name: one
    namespace: home
lists:
- apiVersion: example.com/v1
  items: null
  kind: Widget
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: lists:example.com/Widget:home/c
    name: c
    namespace: home
  spec: {}
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: lists:/ConfigMap:home/a
    name: a
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: lists:/ConfigMap:home/b
    name: b
    namespace: home
metadata-is-absent:
- kind: Machine
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: metadata-is-absent:/Machine:home/
    namespace: home
  size: 4
metadata-is-null:
- apiVersion: v1
  kind: ConfigMap
  metadata: null
missing-forgiven:
- apiVersion: v1
  data:
    release: home/missing-forgiven
    values: '{"a":true,"from":"a"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: missing-forgiven:/ConfigMap:home/echo
    name: echo
    namespace: home
missing-parameter-not-forgiven: fails
missing-url-not-forgiven: fails
name-ends-like-chart: fails
one-source-fails: fails
override-files:
- apiVersion: v1
  data:
    values: '{"a":true,"c":"own","from":"a","kept":true}'
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: override-files:/ConfigMap:home/from-helm
    name: from-helm
    namespace: home
override-malformed: fails
override-sets-type:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: override-sets-type:/ConfigMap:home/plain
    name: plain
    namespace: home
override-with-null:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: override-with-null:/ConfigMap:home/spec-plain
    name: spec-plain
    namespace: home
parameters:
- apiVersion: v1
  data:
    release: home/parameters
    values: '{"commas":"a,b,c,,d","dotted.key":"007","empty":"","from":"defaults","list":["a","b"],"nested":{"items":[null,{"on":true}]},"twice":"last"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: parameters:/ConfigMap:home/echo
    name: echo
    namespace: home
patch-from-file:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: patch-from-file:apps/Deployment:home/web
    name: web
    namespace: home
  spec:
    paused: true
    selector:
      matchLabels:
        app: web
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - image: nginx:1.0
          name: web
patches-appended:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: patches-appended:apps/Deployment:own/own-web-own
      note: own
    labels:
      tier: own
    name: own-web-own
    namespace: own
  spec:
    minReadySeconds: 2
    replicas: 9
    selector:
      matchLabels:
        app: web
        tier: own
    template:
      metadata:
        annotations:
          note: own
        labels:
          app: web
          tier: own
      spec:
        containers:
        - image: nginx:own
          name: web
path-absolute: fails
path-empty:
- apiVersion: v1
  data:
    a: b
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: path-empty:/ConfigMap:home/root
    name: root
    namespace: home
path-empty-among-sources: []
path-missing: fails
path-of-file: fails
path-outside: fails
path-roundabout:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: path-roundabout:/ConfigMap:home/six
    name: six
    namespace: home
plugin: fails
precedence:
- apiVersion: v1
  data:
    release: home/precedence
    values: '{"a":true,"b":"inline","file":"one, two\nthree\n","from":"a","set":3,"string":"1"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: precedence:/ConfigMap:home/echo
    name: echo
    namespace: home
recursive:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: recursive:/ConfigMap:home/four
    name: four
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: recursive:/ConfigMap:home/one
    name: one
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: recursive:/ConfigMap:home/seven
    name: seven
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: recursive:/ConfigMap:home/six
    name: six
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: recursive:/ConfigMap:home/three
    name: three
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: recursive:/ConfigMap:home/two
    name: two
    namespace: home
ref:
- apiVersion: v1
  data:
    release: home/ref
    values: '{"a":true,"file":"one, two\nthree\n","from":"a","own":true}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: ref:/ConfigMap:home/echo
    name: echo
    namespace: home
ref-at-other-revision: fails
ref-misspelt: fails
ref-to-chart: fails
ref-twice: fails
ref-unknown: fails
ref-with-path:
- apiVersion: v1
  data:
    release: home/ref-with-path
    values: '{"b":true,"from":"b"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: ref-with-path:/ConfigMap:home/echo
    name: echo
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: ref-with-path:/ConfigMap:home/six
    name: six
    namespace: home
release-by-default:
- apiVersion: v1
  data:
    release: home/release-by-default
    values: '{"from":"defaults"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: release-by-default:/ConfigMap:home/echo
    name: echo
    namespace: home
release-name-invalid: fails
release-named:
- apiVersion: v1
  data:
    release: elsewhere/named
    values: '{"from":"defaults"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: release-named:/ConfigMap:home/echo
    name: echo
    namespace: home
release-of-other-namespace:
- apiVersion: v1
  data:
    release: home/release-of-other-namespace
    values: '{"from":"defaults"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: team_release-of-other-namespace:/ConfigMap:home/echo
    name: echo
    namespace: home
release-without-namespace:
- apiVersion: v1
  data:
    release: default/release-without-namespace
    values: '{"from":"defaults"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: release-without-namespace:/ConfigMap:/echo
    name: echo
remote-base:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: remote-base:apps/Deployment:home/web
    name: web
    namespace: home
  spec:
    selector:
      matchLabels:
        app: web
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - image: nginx:1.0
          name: web
remote-file:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: remote-file:/ConfigMap:home/one
    name: one
    namespace: home
replicas-as-number:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: replicas-as-number:apps/Deployment:home/web
    name: web
    namespace: home
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: web
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - image: nginx:1.0
          name: web
replicas-malformed: fails
resource-missing: fails
schema-broken: fails
schema-skipped:
- apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: schema-skipped:batch/Job:home/migrate
      helm.sh/hook: pre-install
    name: migrate
    namespace: home
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: schema-skipped:/Pod:home/test
      helm.sh/hook: test
    name: test
    namespace: home
several-sources:
- apiVersion: v1
  data:
    release: home/several-sources
    values: '{"from":"defaults"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: several-sources:/ConfigMap:home/echo
    name: echo
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: several-sources:/ConfigMap:home/six
    name: six
    namespace: home
skip-marker:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: skip-marker:/ConfigMap:home/a
    name: a
    namespace: home
template-fails: fails
too-large: fails
tracked-by-annotation:
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: things.example.com
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: tracked-by-annotation:rbac.authorization.k8s.io/ClusterRole:home/role
    name: role
- apiVersion: unknown.example.com/v1
  kind: Gadget
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: tracked-by-annotation:unknown.example.com/Gadget:home/unknown
    name: unknown
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: tracked-by-annotation:/ConfigMap:home/homeless
    name: homeless
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: tracked-by-annotation:/ConfigMap:own/placed
    labels:
      a: b
    name: placed
    namespace: own
- apiVersion: v1
  kind: Namespace
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: tracked-by-annotation:/Namespace:home/space
    name: space
tracked-by-both-with-a-name-that-is-too-long-for-a-label-x:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/installation-id: north
      argocd.argoproj.io/tracking-id: team-a_tracked-by-both-with-a-name-that-is-too-long-for-a-label-x:/ConfigMap:home/six
    labels:
      example.com/app: team-a_tracked-by-both-with-a-name-that-is-too-long-for-a-label
    name: six
    namespace: home
tracked-by-label:
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: things.example.com
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    labels:
      app.kubernetes.io/instance: tracked-by-label
    name: role
- apiVersion: unknown.example.com/v1
  kind: Gadget
  metadata:
    labels:
      app.kubernetes.io/instance: tracked-by-label
    name: unknown
    namespace: home
- apiVersion: v1
  kind: ConfigMap
  metadata:
    labels:
      a: b
      app.kubernetes.io/instance: tracked-by-label
    name: placed
    namespace: own
- apiVersion: v1
  kind: ConfigMap
  metadata:
    labels:
      app.kubernetes.io/instance: tracked-by-label
    name: homeless
    namespace: home
- apiVersion: v1
  kind: Namespace
  metadata:
    labels:
      app.kubernetes.io/instance: tracked-by-label
    name: space
tracked-without-namespace:
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: things.example.com
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: tracked-without-namespace:rbac.authorization.k8s.io/ClusterRole:/role
    name: role
- apiVersion: unknown.example.com/v1
  kind: Gadget
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: tracked-without-namespace:unknown.example.com/Gadget:/unknown
    name: unknown
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: tracked-without-namespace:/ConfigMap:/homeless
    name: homeless
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: tracked-without-namespace:/ConfigMap:own/placed
    labels:
      a: b
    name: placed
    namespace: own
- apiVersion: v1
  kind: Namespace
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: tracked-without-namespace:/Namespace:/space
    name: space
two-explicit-types: fails
unrelated-after-object: fails
unrelated-before-object: fails
unrelated-yaml:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: unrelated-yaml:/ConfigMap:home/a
    name: a
    namespace: home
utf-16:
- apiVersion: v1
  data:
    a: b
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: utf-16:/ConfigMap:home/wide
    name: wide
    namespace: home
value-file-linked:
- apiVersion: v1
  data:
    release: home/value-file-linked
    values: '{"c":true,"from":"c"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: value-file-linked:/ConfigMap:home/echo
    name: echo
    namespace: home
value-file-missing: fails
value-file-outside: fails
value-file-repeated:
- apiVersion: v1
  data:
    release: home/value-file-repeated
    values: '{"a":true,"b":true,"from":"b"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: value-file-repeated:/ConfigMap:home/echo
    name: echo
    namespace: home
value-url:
- apiVersion: v1
  data:
    release: home/value-url
    values: '{"b":true,"from":"b"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: value-url:/ConfigMap:home/echo
    name: echo
    namespace: home
value-url-not-allowed: fails
value-url-of-other-scheme: fails
values-object-replaces-values:
- apiVersion: v1
  data:
    release: home/values-object-replaces-values
    values: '{"from":"defaults","object":{"list":[1,"on",0.5]}}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: values-object-replaces-values:/ConfigMap:home/echo
    name: echo
    namespace: home
variable-syntax:
- apiVersion: v1
  data:
    release: home/variable-syntax
    values: '{"dollars":"a$b$","from":"defaults","odd":"abc$ de","own":"x","unknown":"pa"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: variable-syntax:/ConfigMap:home/echo
    name: echo
    namespace: home
variables:
- apiVersion: v1
  data:
    release: home/variables
    values: '{"app":"team_variables in home of shop","from":"defaults","revision":"COMMIT
      COMMIT_7 COMMIT_8","source":"https://git.test/apps.git charts/echo main"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: team_variables:/ConfigMap:home/echo
    name: echo
    namespace: home
variables-in-annotations:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: variables-in-annotations:apps/Deployment:home/web
      name: variables-in-annotations
    name: web
    namespace: home
  spec:
    selector:
      matchLabels:
        app: web
    template:
      metadata:
        annotations:
          name: variables-in-annotations
        labels:
          app: web
      spec:
        containers:
        - image: nginx:1.0
          name: web
variables-in-kustomize:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: variables-in-kustomize:apps/Deployment:home/web
      name: $ARGOCD_APP_NAME
    labels:
      name: variables-in-kustomize
    name: web
    namespace: home
  spec:
    selector:
      matchLabels:
        app: web
        name: variables-in-kustomize
    template:
      metadata:
        annotations:
          name: $ARGOCD_APP_NAME
        labels:
          app: web
          name: variables-in-kustomize
      spec:
        containers:
        - image: nginx:variables-in-kustomize
          name: web
variables-in-paths:
- apiVersion: v1
  data:
    release: home/variables-in-paths
    values: '{"file":"found: true","found":true,"from":"defaults"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: variables-in-paths:/ConfigMap:home/echo
    name: echo
    namespace: home
variables-left-alone:
- apiVersion: v1
  data:
    release: home/variables-left-alone
    values: '{"from":"defaults","name":"$ARGOCD_APP_NAME"}'
    version: 1.0.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: variables-left-alone:/ConfigMap:home/echo
    name: echo
    namespace: home
variables-of-artifact:
- apiVersion: v1
  data:
    release: home/variables-of-artifact
    values: '{"from":"defaults","revision":"CHART_DIGEST"}'
    version: 1.2.0
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: variables-of-artifact:/ConfigMap:home/echo
    name: echo
    namespace: home
variables-of-chart:
- apiVersion: v1
  data:
    release: home/variables-of-chart
    values: '{"from":"defaults","revision":"1.2.5 of 1.x"}'
    version: 1.2.5
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: variables-of-chart:/ConfigMap:home/echo
    name: echo
    namespace: home
version-known:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: version-known:apps/Deployment:home/web
    name: web
    namespace: home
  spec:
    selector:
      matchLabels:
        app: web
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - image: nginx:1.0
          name: web
version-unknown: fails
walk-order:
- apiVersion: v1
  data:
    from: file
  kind: ConfigMap
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: walk-order:/ConfigMap:home/a
    name: a
    namespace: home
yaml-of-1-1:
- apiVersion: example.com/v1
  kind: Widget
  metadata:
    annotations:
      argocd.argoproj.io/tracking-id: yaml-of-1-1:example.com/Widget:home/a
    name: a
    namespace: home
  spec:
    base:
      large: 1000
      octal: 8
      switch: true
    merged:
      date: "2024-01-01"
      large: 1000
      octal: 8
      switch: true
