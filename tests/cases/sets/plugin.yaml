# HTTP plugins, against the forge in tests/support.
.row: &row {metadata: {annotations: {row: "{{toJson .}}", id: "{{.id}}"}}}
.input: &input {parameters: {text: "a \"b\"\nc", count: 3, deep: {list: [1, x]}}}

a plugin gets its input and gives rows:
  generators: [plugin: {configMapRef: {name: inventory}, input: *input, values: {v: "{{.name}}!"}}]
  template: *row
a plugin's input is unparsed JSON:
  generators: [plugin: {configMapRef: {name: inventory}, input: *input}]
  template:
    metadata:
      annotations:
        raw: '{{range .generator.input.parameters}}{{printf "%s" .Raw}} {{.Raw | toString}} {{end}}'
        printed: "{{.generator.input.parameters.count}} {{toJson .generator.input.parameters.deep}}"
a plugin's input has no fields of its own:
  generators: [plugin: {configMapRef: {name: inventory}, input: *input}]
  template: {metadata: {annotations: {list: "{{.generator.input.parameters.deep.list}}"}}}
a plugin's input stays unparsed in a matrix:
  generators:
    - matrix:
        generators: [plugin: {configMapRef: {name: inventory}, input: *input}, list: {elements: [{a: b}]}]
  template: {metadata: {annotations: {raw: '{{printf "%s" .generator.input.parameters.text.Raw}}'}}}
a plugin needs no input:
  generators: [plugin: {configMapRef: {name: inventory}}]
  template: {metadata: {annotations: {asked: "{{toJson .asked}}", input: "{{toJson .generator}}"}}}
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
