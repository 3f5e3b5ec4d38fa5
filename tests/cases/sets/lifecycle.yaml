# What matters once a set is edited or deleted.
.three: &three [list: {elements: [{name: a, env: dev}, {name: b, env: prod}, {name: c, env: other}]}]
.labelled: &labelled {metadata: {labels: {env: "{{.env}}"}}}
.dev: &dev {matchExpressions: [{key: env, operator: In, values: [dev]}]}
.not-dev: &not-dev {matchExpressions: [{key: env, operator: NotIn, values: [dev, other]}]}

create-only neither updates nor prunes:
  generators: *three
  syncPolicy: {applicationsSync: create-only}
create-update does not prune:
  generators: *three
  syncPolicy: {applicationsSync: create-update}
create-delete does not update:
  generators: *three
  syncPolicy: {applicationsSync: create-delete}
a pointer ignores a difference:
  generators: *three
  ignoreApplicationDifferences: [jsonPointers: [/spec/revisionHistoryLimit]]
a jq path ignores a difference in one Application:
  generators: *three
  ignoreApplicationDifferences:
    - {name: case-b, jqPathExpressions: ['.metadata.labels | select(.env | test("^pr")) | .edited', .spec.revisionHistoryLimit]}
  template: *labelled
a rollout starts with its first step:
  generators: *three
  strategy: {type: RollingSync, rollingSync: {steps: [*dev, *not-dev]}}
  template: {<<: *labelled, spec: {syncPolicy: {syncOptions: [CreateNamespace=true], retry: {limit: 2}}}}
a rollout keeps to maxUpdate:
  generators: *three
  strategy: {type: RollingSync, rollingSync: {steps: [{matchExpressions: [], maxUpdate: 0%}]}}
  template: *labelled
