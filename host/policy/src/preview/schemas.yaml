# What a hub accepts for the kinds that decide where policies go. These are never installed.
---
metadata: {name: placements.cluster.open-cluster-management.io}
spec:
  group: cluster.open-cluster-management.io
  names: {kind: Placement}
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            properties:
              clusterSets: &texts {type: array, items: &text {type: string}}
              numberOfClusters: {type: integer}
              predicates:
                type: array
                items:
                  type: object
                  properties:
                    requiredClusterSelector:
                      type: object
                      properties:
                        labelSelector: &labels
                          type: object
                          properties:
                            matchLabels: {type: object, additionalProperties: *text}
                            matchExpressions: &expressions
                              type: array
                              items:
                                type: object
                                required: [key, operator]
                                properties: {key: *text, operator: *text, values: *texts}
                        claimSelector: &claims
                          {type: object, properties: {matchExpressions: *expressions}}
                        celSelector: {type: object, properties: {celExpressions: *texts}}
              tolerations:
                type: array
                items:
                  type: object
                  properties:
                    key: *text
                    operator: {type: string, default: Equal}
                    value: *text
                    effect: {type: string, enum: [NoSelect, PreferNoSelect, NoSelectIfNew]}
                    tolerationSeconds: {type: integer}
              prioritizerPolicy:
                type: object
                properties:
                  mode: {type: string, default: Additive}
                  configurations:
                    type: array
                    items:
                      type: object
                      required: [scoreCoordinate]
                      properties:
                        weight: {type: integer, default: 1, minimum: -10, maximum: 10}
                        scoreCoordinate:
                          type: object
                          properties:
                            type: {type: string, default: BuiltIn, enum: [BuiltIn, AddOn]}
                            builtIn: *text
                            addOn:
                              type: object
                              required: [resourceName, scoreName]
                              properties: {resourceName: *text, scoreName: *text}
              decisionStrategy:
                type: object
                properties:
                  groupStrategy:
                    type: object
                    properties:
                      clustersPerDecisionGroup:
                        default: 100%
                        anyOf: [{type: integer}, {type: string, pattern: '^(([1-9]\d?|100)%|[1-9]\d*)$'}]
                      decisionGroups:
                        type: array
                        items:
                          type: object
                          required: [groupName, groupClusterSelector]
                          properties:
                            groupName: {type: string, pattern: '^[[:alnum:]][-\w.]{0,61}[[:alnum:]]$'}
                            groupClusterSelector:
                              type: object
                              properties: {labelSelector: *labels, claimSelector: *claims}
              spreadPolicy: {type: object, x-kubernetes-preserve-unknown-fields: true}
              sortBy: {type: string, default: ClusterName, enum: [ClusterName, Score]}
              scoreRateLimit: {type: string, default: 1m, pattern: '^\d+[hms]$'}
---
metadata: {name: placementrules.apps.open-cluster-management.io}
spec:
  group: apps.open-cluster-management.io
  names: {kind: PlacementRule}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            properties:
              schedulerName: &text {type: string}
              clusterReplicas: {type: integer}
              clusters: {type: array, items: {type: object, required: [name], properties: {name: *text}}}
              clusterConditions: {type: array, items: {type: object, properties: {type: *text, status: *text}}}
              clusterSelector:
                type: object
                properties:
                  matchLabels: {type: object, additionalProperties: *text}
                  matchExpressions:
                    type: array
                    items:
                      type: object
                      required: [key, operator]
                      properties: {key: *text, operator: *text, values: {type: array, items: *text}}
              resourceHint: {type: object, properties: {type: *text, order: *text}}
              policies: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
metadata: {name: managedclusters.cluster.open-cluster-management.io}
spec:
  group: cluster.open-cluster-management.io
  names: {kind: ManagedCluster}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              hubAcceptsClient: {type: boolean}
              leaseDurationSeconds: {type: integer, default: 60}
              managedClusterClientConfigs:
                type: array
                items: {type: object, required: [url], properties: {url: &text {type: string}, caBundle: *text}}
              taints:
                type: array
                items:
                  type: object
                  required: [key, effect]
                  properties:
                    key: *text
                    value: *text
                    effect: {type: string, enum: [NoSelect, PreferNoSelect, NoSelectIfNew]}
                    timeAdded: {type: string, nullable: true}
---
metadata: {name: managedclustersets.cluster.open-cluster-management.io}
spec:
  group: cluster.open-cluster-management.io
  names: {kind: ManagedClusterSet}
  versions:
  - name: v1beta2
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            default: {}
            properties:
              managedNamespaces: {type: array, items: {type: object, properties: {name: &text {type: string}}}}
              clusterSelector:
                type: object
                default: {}
                properties:
                  selectorType:
                    {type: string, default: ExclusiveClusterSetLabel, enum: [ExclusiveClusterSetLabel, LabelSelector]}
                  labelSelector:
                    type: object
                    properties:
                      matchLabels: {type: object, additionalProperties: *text}
                      matchExpressions:
                        type: array
                        items:
                          type: object
                          required: [key, operator]
                          properties: {key: *text, operator: *text, values: {type: array, items: *text}}
