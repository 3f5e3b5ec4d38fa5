# HTTP plugins, against the forge in tests/support.
.row: &row {metadata: {annotations: {row: "{{toJson .}}", id: "{{.id}}"}}}
.input: &input {parameters: {text: "a \"b\"\nc", count: 3, deep: {list: [1, x]}}}

a plugin gets its input and gives rows:
  generators: [plugin: {configMapRef: {name: inventory}, input: *input, values: {v: "{{.name}}!"}}]
  template: *row
a plugin needs no input:
  generators: [plugin: {configMapRef: {name: inventory}}]
  template: {metadata: {annotations: {asked: "{{toJson .asked}}"}}}
a plugin's rows are flattened for a legacy template:
  goTemplate: false
  generators: [plugin: {configMapRef: {name: inventory}, input: *input, values: {v: "{{name}}!"}}]
  template:
    metadata:
      name: "case-{{name}}"
      annotations: {row: "{{id}} {{topics.0}} {{asked.input.parameters.text}} {{generator.input.parameters.count}} {{values.v}}"}
a plugin is asked for each row of a matrix:
  generators:
    - matrix:
        generators:
          - list: {elements: [{team: a}, {team: b}]}
          - plugin: {configMapRef: {name: inventory}, input: {parameters: {team: "{{.team}}"}}}
  template: {metadata: {name: "case-{{.name}}-{{.asked.input.parameters.team}}"}}
a plugin that refuses is an error:
  generators: [plugin: {configMapRef: {name: locked-inventory}}]
a plugin without a ConfigMap is an error:
  generators: [plugin: {configMapRef: {name: none}}]
