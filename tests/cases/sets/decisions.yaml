# The clusterDecisionResource generator.
.row: &row {metadata: {name: "case-{{normalize .name}}", annotations: {row: "{{toJson .}}"}}}

decisions that name a known cluster are rows:
  generators: [clusterDecisionResource: {configMapRef: placement, name: first, values: {v: "{{.name}}"}}]
  template: *row
decisions are given to a legacy template:
  goTemplate: false
  generators: [clusterDecisionResource: {configMapRef: placement, name: first, values: {v: x}}]
  template: {metadata: {name: "case-{{clusterName}}", annotations: {row: "{{name}} {{server}} {{score}} {{values.v}}"}}}
decisions are selected by label:
  generators: [clusterDecisionResource: {configMapRef: placement, labelSelector: {matchLabels: {placement: all}}}]
  template: *row
a resource without a status has no decisions:
  generators: [clusterDecisionResource: {configMapRef: placement, name: undecided}]
a missing resource is an error:
  generators: [clusterDecisionResource: {configMapRef: placement, name: none}]
a name and a selector are an error:
  generators: [clusterDecisionResource: {configMapRef: placement, name: first, labelSelector: {matchLabels: {a: b}}}]
a missing ConfigMap is an error:
  generators: [clusterDecisionResource: {configMapRef: none, name: first}]
