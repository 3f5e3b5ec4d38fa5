# Where a result follows from how Go decodes JSON.
.dev: &dev {selector: {matchLabels: {env: dev}}}
.row: &row {metadata: {annotations: {row: "{{toJson .}}"}}}
.versions: &versions
  mergeKeys: [name]
  generators: [clusters: {<<: *dev, values: {version: one}}, clusters: {<<: *dev, values: {version: null}}]

keys match in any case within a nested generator:
  generators:
    - matrix:
        generators:
          - list: {elements: [{a: b}]}
          - matrix: {generators: [Clusters: {selector: {matchlabels: {env: dev}}}, list: {elements: [{Path: x}]}]}
  template: *row
a null value is empty within a nested generator:
  generators: [matrix: {generators: [list: {elements: [{a: b}]}, merge: *versions]}]
  template: *row
a merge key that no row has:
  generators: [merge: {mergeKeys: [nmae], generators: [list: {elements: [{name: a}]}, list: {elements: [{b: c}]}]}]
  template: *row
a merge key is the same number with or without a point:
  generators:
    - merge:
        mergeKeys: [k]
        generators: [list: {elements: [{k: 1, name: old}]}, list: {elements: [], elementsYaml: "[{k: 1.0, name: new}]"}]
a patch with a bare spec:
  generators: [list: {elements: [{name: a}]}]
  templatePatch: "spec:\n{{- if false }}\n  a: b{{ end }}"
a patch's keys match in any case:
  generators: [list: {elements: [{name: a}]}]
  templatePatch: "spec: {RevisionHistoryLimit: 2}"
