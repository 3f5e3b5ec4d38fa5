# What becomes of the objects that a source gives.

.git: &git https://git.test/apps.git
.kinds: &kinds
  all.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: homeless}}
    ---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: placed, namespace: own, labels: {a: b}}}
    ---
    {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: role, namespace: own}}
    ---
    {apiVersion: v1, kind: Namespace, metadata: {name: space}}
    ---
    {apiVersion: unknown.example.com/v1, kind: Gadget, metadata: {name: unknown}}
    ---
    {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.example.com}}

lists:
  files:
    a.yaml: |
      apiVersion: v1
      kind: List
      items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}]
      ---
      apiVersion: v1
      kind: ConfigMapList
      items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}]
      ---
      {apiVersion: v1, kind: List, items: null}
      ---
      {apiVersion: example.com/v1, kind: Widget, metadata: {name: c}, items: null, spec: {}}

tracked-by-annotation: {files: *kinds}
tracked-by-label:
  settings: {application.resourceTrackingMethod: label}
  files: *kinds
tracked-by-both-with-a-name-that-is-too-long-for-a-label-x:
  metadata: {namespace: team-a}
  settings: {application.resourceTrackingMethod: annotation+label, application.instanceLabelKey: example.com/app, installationID: north}
  source: {path: plain/below}
tracked-without-namespace: {spec: {destination: {namespace: null}}, files: *kinds}
annotation-is-no-string:
  files: {a.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {count: 1}}}"}
annotations-are-null:
  files: {a.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: null, labels: null}}"}
metadata-is-absent:
  files: {a.yaml: "{kind: Machine, size: 3}", b.yaml: "{kind: Machine, size: 4}"}
metadata-is-null:
  files: {a.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: null}"}
annotation-is-null:
  files: {a.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {empty: null}}}"}

duplicates:
  spec:
    sources: [{repoURL: *git, path: plain/below}, {repoURL: *git, path: cases/duplicates}]
  files:
    a.yaml: |
      {apiVersion: v1, kind: ConfigMap, metadata: {name: six}, data: {from: first}}
      ---
      {apiVersion: v1, kind: ConfigMap, metadata: {name: six, namespace: home}, data: {from: last}}
      ---
      {apiVersion: batch/v1, kind: Job, metadata: {generateName: job-}}
      ---
      {apiVersion: batch/v1, kind: Job, metadata: {generateName: job-}}
always-excluded:
  files:
    a.yaml: |
      {apiVersion: v1, kind: Event, metadata: {name: a}}
      ---
      {apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: a}}
      ---
      {apiVersion: metrics.k8s.io/v1beta1, kind: PodMetrics, metadata: {name: a}}
      ---
      {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
excluded:
  settings: {resource.exclusions: "[{apiGroups: ['*.example.com', 'rbac.*'], kinds: ['*'], clusters: ['https://kubernetes.*']}]"}
  files: *kinds
included:
  settings: {resource.inclusions: "[{apiGroups: [''], kinds: [Namespace]}]"}
  files: *kinds
app-of-apps:
  spec: {destination: {namespace: argocd}}
  files:
    child.yaml: |
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: child}
      spec:
        project: default
        source: {repoURL: "https://git.test/apps.git", path: plain}
        destination: {name: in-cluster}
