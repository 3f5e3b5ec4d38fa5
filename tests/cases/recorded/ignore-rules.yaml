- changed: '[null,null,{"destination":{"server":"https://kubernetes.default.svc"},"info":[{"name":"c","value":"d"}],"project":"default","revisionHistoryLimit":1,"source":{"helm":{"parameters":[{"name":"a"},{"name":"b"}],"releaseName":"b"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"managedNamespaceMetadata":{"labels":{"a":"b"}}}}]'
  edited: '[null,{"note":"a"},{"destination":{"namespace":"a","server":"https://kubernetes.default.svc"},"info":[{"name":"c","value":"d"}],"project":"default","revisionHistoryLimit":1,"source":{"helm":{"valuesObject":{"c":"d"}},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"v1"},"syncPolicy":{"automated":{},"managedNamespaceMetadata":{"labels":{"a":"b"}},"retry":{"limit":2}}}]'
  rule:
    jqPathExpressions:
    - .spec.syncPolicy.automated.prune
    - .spec.revisionHistoryLimit
- changed: '[{"team":"a"},{"note":"a"},{"destination":{"server":"https://kubernetes.default.svc"},"info":[{"name":"c","value":"d"}],"project":"default","revisionHistoryLimit":1,"source":{"helm":{"parameters":[{"name":"a"},{"name":"b"}],"releaseName":"b","valuesObject":{"c":"d"},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"main"},"syncPolicy":{"automated":{"prune":false,"selfHeal":true},"retry":{"limit":2}}}]'
  edited: '[{"team":"a"},null,{"destination":{"server":"https://kubernetes.default.svc"},"info":[{"name":"c","value":"d"}],"project":"default","source":{"helm":{"parameters":[{"name":"a"},{"name":"b"}],"valuesObject":{"c":"d"},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"main"}}]'
  rule:
    jqPathExpressions:
    - .metadata.labels
    - .spec.source.helm.valuesObject
- changed: '[null,null,{"destination":{"server":"https://kubernetes.default.svc"},"info":[{"name":"c","value":"d"}],"project":"default","source":{"helm":{"releaseName":"b","valuesObject":{"c":""}},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"v1"},"syncPolicy":{"retry":{"limit":2}}}]'
  edited: '[null,{"note":"a"},{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","revisionHistoryLimit":1,"source":{"helm":{"valuesObject":{"a":{}}},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"syncOptions":["A=true"]}}]'
  rule:
    jsonPointers:
    - /metadata/labels
- changed: '[null,null,{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"parameters":[{"name":"a"},{"name":"b"}],"valuesObject":{"a":0,"c":"d"}},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"managedNamespaceMetadata":{"labels":{"a":"b"}},"retry":{"limit":2}}}]'
  edited: '[null,null,{"destination":{"namespace":"a","server":"https://kubernetes.default.svc"},"project":"default","revisionHistoryLimit":0,"source":{"helm":{"parameters":[{"name":"a","value":"1"}],"valuesObject":{"a":{"b":1},"c":""}},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"managedNamespaceMetadata":{"labels":{"a":"b"}},"retry":{"limit":2},"syncOptions":["A=true"]}}]'
  rule:
    jqPathExpressions:
    - .spec.syncPolicy.automated
    - .spec.info
- changed: '[{"team":"a"},null,{"destination":{"namespace":"b","server":"https://kubernetes.default.svc"},"info":[{"name":"c","value":"d"}],"project":"default","source":{"helm":{"parameters":[{"name":"a"},{"name":"b"}]},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{"prune":false,"selfHeal":true}}}]'
  edited: '[{"team":"a"},null,{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"parameters":[{"name":"a"},{"name":"b"}],"releaseName":"b","valuesObject":{"c":""}},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{},"retry":{}}}]'
  rule:
    jsonPointers:
    - /spec/revisionHistoryLimit
- changed: '[null,{"note":"a"},{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","revisionHistoryLimit":0,"source":{"helm":{"parameters":[{"name":"a","value":"1"}]},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"retry":{}}}]'
  edited: '[null,{"note":""},{"destination":{"server":"https://kubernetes.default.svc"},"info":[{"name":"c","value":"d"}],"project":"default","revisionHistoryLimit":0,"source":{"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{"prune":false,"selfHeal":true},"syncOptions":["A=true"]}}]'
  rule:
    jsonPointers:
    - /spec/source/targetRevision
- changed: '[null,null,{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","revisionHistoryLimit":0,"source":{"helm":{"releaseName":"b","valuesObject":{"a":{}},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{"prune":true},"managedNamespaceMetadata":{"labels":{"a":"b"}},"retry":{}}}]'
  edited: '[null,{"note":""},{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","revisionHistoryLimit":0,"source":{"helm":{"parameters":[{"name":"a","value":"1"}],"releaseName":"b","version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"v1"},"syncPolicy":{"automated":{"prune":true},"managedNamespaceMetadata":{"labels":{"a":"b"}}}}]'
  rule:
    jqPathExpressions:
    - .spec.revisionHistoryLimit
    - .spec.source.helm.releaseName
    - .spec.syncPolicy.automated
- changed: '[null,{"note":""},{"destination":{"namespace":"a","server":"https://kubernetes.default.svc"},"info":[{"name":"c","value":"d"}],"project":"default","revisionHistoryLimit":1,"source":{"helm":{"valuesObject":{"c":""}},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{"prune":false,"selfHeal":true},"managedNamespaceMetadata":{"labels":{"a":"b"}},"retry":{},"syncOptions":["A=true"]}}]'
  edited: '[null,{"note":""},{"destination":{"namespace":"a","server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"releaseName":"a","valuesObject":{"c":""}},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{"prune":false,"selfHeal":true},"managedNamespaceMetadata":{"labels":{"a":"b"}},"retry":{}}}]'
  rule:
    jqPathExpressions:
    - .metadata.labels
    - .spec.syncPolicy.automated
    - .spec.source.targetRevision
- changed: '[null,null,{"destination":{"namespace":"b","server":"https://kubernetes.default.svc"},"info":[{"name":"a","value":"b"}],"project":"default","revisionHistoryLimit":0,"source":{"helm":{"releaseName":"a"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"managedNamespaceMetadata":{"labels":{"a":"b"}},"syncOptions":["A=true","B=true"]}}]'
  edited: '[null,{"note":""},{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"parameters":[{"name":"a"},{"name":"b"}],"releaseName":"b"},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"main"},"syncPolicy":{"managedNamespaceMetadata":{"labels":{"a":"b"}},"syncOptions":["A=true"]}}]'
  rule:
    jqPathExpressions:
    - .spec.syncPolicy.retry
- changed: '[{"team":"a"},{"note":""},{"destination":{"namespace":"b","server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"parameters":[{"name":"a"},{"name":"b"}],"releaseName":"a"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{"prune":false,"selfHeal":true},"retry":{},"syncOptions":["A=true","B=true"]}}]'
  edited: '[{"team":"a"},null,{"destination":{"namespace":"a","server":"https://kubernetes.default.svc"},"project":"default","revisionHistoryLimit":1,"source":{"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{"prune":false,"selfHeal":true},"retry":{},"syncOptions":["A=true","B=true"]}}]'
  rule:
    jqPathExpressions:
    - .metadata.labels.team
    - .spec.syncPolicy
- changed: '[{"team":"b"},{"note":""},{"destination":{"namespace":"a","server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"releaseName":"a","valuesObject":{"a":{"b":1}},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{"prune":true},"managedNamespaceMetadata":{"labels":{"a":"b"}}}}]'
  edited: '[null,{"note":"a"},{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"valuesObject":{"a":{"b":1}},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"managedNamespaceMetadata":{"labels":{"a":"b"}}}}]'
  rule:
    jqPathExpressions:
    - .spec.source.helm.valuesObject
    - .spec.syncPolicy.retry
    - .spec.syncPolicy.syncOptions
- changed: '[null,null,{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","revisionHistoryLimit":1,"source":{"helm":{"parameters":[{"name":"a"},{"name":"b"}],"releaseName":"b","valuesObject":{"a":[]},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"v1"},"syncPolicy":{"retry":{}}}]'
  edited: '[null,{"note":""},{"destination":{"namespace":"b","server":"https://kubernetes.default.svc"},"project":"default","revisionHistoryLimit":1,"source":{"helm":{"parameters":[{"name":"a","value":"1"}],"releaseName":"b","valuesObject":{},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"v1"},"syncPolicy":{"automated":{"prune":true}}}]'
  rule:
    jsonPointers:
    - /spec/source/targetRevision
    - /spec/source/helm/releaseName
    - /spec/source/helm/valuesObject/c
- changed: '[null,null,{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"parameters":[{"name":"a","value":"1"}],"releaseName":"a","valuesObject":{"c":"d"},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{"prune":true},"managedNamespaceMetadata":{"labels":{"a":"b"}},"retry":{}}}]'
  edited: '[null,null,{"destination":{"server":"https://kubernetes.default.svc"},"info":[{"name":"a","value":"b"}],"project":"default","revisionHistoryLimit":0,"source":{"helm":{"releaseName":"a","valuesObject":{"a":{}},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{"prune":true},"managedNamespaceMetadata":{"labels":{"a":"b"}},"retry":{"limit":2},"syncOptions":["A=true","B=true"]}}]'
  rule:
    jqPathExpressions:
    - .spec.syncPolicy.automated
    - .spec.source.helm.releaseName
- changed: '[null,null,{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"parameters":[{"name":"a","value":"1"}],"releaseName":"a","valuesObject":{"a":{}}},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"main"},"syncPolicy":{"automated":{},"retry":{},"syncOptions":["A=true"]}}]'
  edited: '[null,null,{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"parameters":[{"name":"a","value":"1"}],"releaseName":"a","valuesObject":{"a":{}}},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{"prune":false,"selfHeal":true},"retry":{}}}]'
  rule:
    jqPathExpressions:
    - .spec.info
    - .metadata.annotations.note
    - .spec.source.helm
- changed: '[null,{"note":"a"},{"destination":{"server":"https://kubernetes.default.svc"},"info":[{"name":"c","value":"d"}],"project":"default","source":{"helm":{"valuesObject":{"a":0}},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"main"},"syncPolicy":{"syncOptions":["A=true","B=true"]}}]'
  edited: '[{"team":"a"},{"note":"a"},{"destination":{"server":"https://kubernetes.default.svc"},"info":[{"name":"c","value":"d"}],"project":"default","revisionHistoryLimit":1,"source":{"helm":{"parameters":[{"name":"a"},{"name":"b"}],"valuesObject":{"a":{},"c":""}},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"v1"}}]'
  rule:
    jsonPointers:
    - /spec/destination/namespace
- changed: '[null,null,{"destination":{"namespace":"a","server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"parameters":[{"name":"a"},{"name":"b"}],"valuesObject":{"c":""}},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"managedNamespaceMetadata":{"labels":{"a":"b"}},"syncOptions":["A=true"]}}]'
  edited: '[null,null,{"destination":{"namespace":"b","server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"parameters":[{"name":"a","value":"1"}],"valuesObject":{"a":{"b":1},"c":""}},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{},"managedNamespaceMetadata":{"labels":{"a":"b"}},"retry":{"limit":2},"syncOptions":["A=true"]}}]'
  rule:
    jqPathExpressions:
    - .spec.syncPolicy.automated.prune
    - .spec.syncPolicy.syncOptions
- changed: '[null,{"note":"a"},{"destination":{"namespace":"b","server":"https://kubernetes.default.svc"},"info":[{"name":"c","value":"d"}],"project":"default","revisionHistoryLimit":1,"source":{"helm":{"releaseName":"b"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{},"managedNamespaceMetadata":{"labels":{"a":"b"}},"syncOptions":["A=true"]}}]'
  edited: '[null,{"note":""},{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","revisionHistoryLimit":1,"source":{"helm":{"valuesObject":{"a":{"b":1},"c":""}},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"main"},"syncPolicy":{"automated":{},"managedNamespaceMetadata":{"labels":{"a":"b"}}}}]'
  rule:
    jqPathExpressions:
    - .metadata.labels.team
    - .spec.revisionHistoryLimit
    - .spec.syncPolicy.automated.prune
- changed: '[{"team":"a"},{"note":"a"},{"destination":{"namespace":"b","server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"releaseName":"a","valuesObject":{"a":{"b":1}},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"retry":{}}}]'
  edited: '[{"team":"a"},null,{"destination":{"namespace":"b","server":"https://kubernetes.default.svc"},"project":"default","revisionHistoryLimit":0,"source":{"helm":{"releaseName":"b","valuesObject":{"a":{"b":1}},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"retry":{}}}]'
  rule:
    jsonPointers:
    - /spec/source/helm/valuesObject
    - /metadata/labels
    - /spec/destination/namespace
- changed: '[null,null,{"destination":{"namespace":"a","server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"parameters":[{"name":"a","value":"1"}],"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"retry":{"limit":2},"syncOptions":["A=true","B=true"]}}]'
  edited: '[{"team":"a"},{"note":"a"},{"destination":{"namespace":"b","server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"parameters":[{"name":"a"},{"name":"b"}],"releaseName":"b","valuesObject":{"a":{}},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"main"},"syncPolicy":{"automated":{"prune":true},"retry":{}}}]'
  rule:
    jsonPointers:
    - /spec/source/helm/valuesObject/a
    - /spec/info
- changed: '[null,null,{"destination":{"server":"https://kubernetes.default.svc"},"info":[{"name":"a","value":"b"}],"project":"default","source":{"helm":{"parameters":[{"name":"a"},{"name":"b"}],"valuesObject":{},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"managedNamespaceMetadata":{"labels":{"a":"b"}},"retry":{"limit":2},"syncOptions":["A=true"]}}]'
  edited: '[null,{"note":"a"},{"destination":{"server":"https://kubernetes.default.svc"},"info":[{"name":"a","value":"b"}],"project":"default","source":{"helm":{"parameters":[{"name":"a"},{"name":"b"}],"releaseName":"a","version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"managedNamespaceMetadata":{"labels":{"a":"b"}}}}]'
  rule:
    jqPathExpressions:
    - .spec.syncPolicy.automated.prune
    - .spec.source.helm.valuesObject.a
    - .spec.info
- changed: '[{"team":"b"},null,{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","revisionHistoryLimit":0,"source":{"helm":{"valuesObject":{"c":""}},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{"prune":false,"selfHeal":true},"retry":{"limit":2}}}]'
  edited: '[null,{"note":""},{"destination":{"namespace":"b","server":"https://kubernetes.default.svc"},"project":"default","revisionHistoryLimit":0,"source":{"helm":{"parameters":[{"name":"a","value":"1"}],"releaseName":"b"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{"prune":false,"selfHeal":true},"syncOptions":["A=true"]}}]'
  rule:
    jqPathExpressions:
    - .spec.info
- changed: '[null,null,{"destination":{"namespace":"a","server":"https://kubernetes.default.svc"},"info":[{"name":"a","value":"b"}],"project":"default","revisionHistoryLimit":1,"source":{"helm":{"parameters":[{"name":"a","value":"1"}],"valuesObject":{"c":""},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"}}]'
  edited: '[null,{"note":""},{"destination":{"namespace":"a","server":"https://kubernetes.default.svc"},"info":[{"name":"a","value":"b"}],"project":"default","source":{"helm":{"parameters":[{"name":"a","value":"1"}],"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{"prune":true}}}]'
  rule:
    jsonPointers:
    - /spec/source/helm/parameters
    - /metadata/labels
- changed: '[null,null,{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"parameters":[{"name":"a","value":"1"}],"valuesObject":{"c":""}},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"managedNamespaceMetadata":{"labels":{"a":"b"}},"syncOptions":["A=true","B=true"]}}]'
  edited: '[null,null,{"destination":{"server":"https://kubernetes.default.svc"},"info":[{"name":"a","value":"b"}],"project":"default","source":{"helm":{"parameters":[{"name":"a","value":"1"}],"valuesObject":{"a":[]}},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"managedNamespaceMetadata":{"labels":{"a":"b"}},"syncOptions":["A=true"]}}]'
  rule:
    jsonPointers:
    - /spec/syncPolicy/retry
    - /spec/source/targetRevision
    - /spec/destination/namespace
- changed: '[{"team":"a"},null,{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"parameters":[{"name":"a","value":"1"}],"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"syncOptions":["A=true","B=true"]}}]'
  edited: '[{"team":"a"},{"note":""},{"destination":{"namespace":"a","server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"parameters":[{"name":"a","value":"1"}],"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"syncOptions":["A=true"]}}]'
  rule:
    jqPathExpressions:
    - .spec.source.helm.releaseName
- changed: '[{"team":"a"},null,{"destination":{"server":"https://kubernetes.default.svc"},"info":[{"name":"a","value":"b"}],"project":"default","revisionHistoryLimit":0,"source":{"helm":{"parameters":[{"name":"a","value":"1"}],"valuesObject":{"a":[]},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{},"managedNamespaceMetadata":{"labels":{"a":"b"}}}}]'
  edited: '[{"team":"b"},null,{"destination":{"namespace":"a","server":"https://kubernetes.default.svc"},"info":[{"name":"a","value":"b"}],"project":"default","source":{"helm":{"parameters":[{"name":"a","value":"1"}],"valuesObject":{"a":[]},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{},"managedNamespaceMetadata":{"labels":{"a":"b"}}}}]'
  rule:
    jqPathExpressions:
    - .spec.source.helm.valuesObject
    - .spec.syncPolicy.automated
- changed: '[null,null,{"destination":{"namespace":"a","server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"valuesObject":{"a":[],"c":""},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"retry":{}}}]'
  edited: '[null,null,{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"releaseName":"b","version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"retry":{},"syncOptions":["A=true"]}}]'
  rule:
    jsonPointers:
    - /spec/info
    - /spec/source/helm/parameters
- changed: '[null,null,{"destination":{"namespace":"b","server":"https://kubernetes.default.svc"},"info":[{"name":"a","value":"b"}],"project":"default","revisionHistoryLimit":1,"source":{"helm":{"releaseName":"b"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"syncOptions":["A=true"]}}]'
  edited: '[{"team":"a"},null,{"destination":{"namespace":"a","server":"https://kubernetes.default.svc"},"info":[{"name":"c","value":"d"}],"project":"default","source":{"helm":{"parameters":[{"name":"a"},{"name":"b"}]},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"v1"},"syncPolicy":{"automated":{"prune":false,"selfHeal":true}}}]'
  rule:
    jsonPointers:
    - /metadata/annotations/note
- changed: '[null,{"note":""},{"destination":{"server":"https://kubernetes.default.svc"},"info":[{"name":"a","value":"b"}],"project":"default","source":{"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"v1"},"syncPolicy":{"automated":{},"managedNamespaceMetadata":{"labels":{"a":"b"}},"retry":{"limit":2}}}]'
  edited: '[null,null,{"destination":{"server":"https://kubernetes.default.svc"},"info":[{"name":"c","value":"d"}],"project":"default","source":{"helm":{"valuesObject":{"a":[]}},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"managedNamespaceMetadata":{"labels":{"a":"b"}}}}]'
  rule:
    jsonPointers:
    - /spec/syncPolicy/syncOptions
    - /spec/revisionHistoryLimit
- changed: '[null,{"note":""},{"destination":{"server":"https://kubernetes.default.svc"},"info":[{"name":"c","value":"d"}],"project":"default","source":{"helm":{"valuesObject":{"c":"d"},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"main"}}]'
  edited: '[{"team":"a"},{"note":"a"},{"destination":{"server":"https://kubernetes.default.svc"},"info":[{"name":"a","value":"b"}],"project":"default","source":{"helm":{"valuesObject":{"c":"d"},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"syncOptions":["A=true"]}}]'
  rule:
    jqPathExpressions:
    - .spec.source.helm.valuesObject
- changed: '[{"team":"b"},null,{"destination":{"namespace":"b","server":"https://kubernetes.default.svc"},"project":"default","revisionHistoryLimit":1,"source":{"helm":{"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"}}]'
  edited: '[{"team":"a"},null,{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","revisionHistoryLimit":0,"source":{"helm":{"parameters":[{"name":"a"},{"name":"b"}],"releaseName":"a","version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"retry":{}}}]'
  rule:
    jqPathExpressions:
    - .spec.source.helm.valuesObject
    - .spec.info
- changed: '[{"team":"b"},null,{"destination":{"server":"https://kubernetes.default.svc"},"info":[{"name":"c","value":"d"}],"project":"default","revisionHistoryLimit":1,"source":{"helm":{"valuesObject":{"a":0}},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{},"retry":{},"syncOptions":["A=true","B=true"]}}]'
  edited: '[{"team":"b"},null,{"destination":{"namespace":"a","server":"https://kubernetes.default.svc"},"project":"default","revisionHistoryLimit":0,"source":{"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{"prune":true}}}]'
  rule:
    jsonPointers:
    - /metadata/labels
    - /metadata/annotations/note
- changed: '[{"team":"a"},{"note":"a"},{"destination":{"namespace":"b","server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"parameters":[{"name":"a","value":"1"}],"releaseName":"a","version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"v1"}}]'
  edited: '[{"team":"a"},null,{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"parameters":[{"name":"a","value":"1"}],"releaseName":"b","version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"retry":{"limit":2}}}]'
  rule:
    jqPathExpressions:
    - .spec.source.helm.parameters
    - .metadata.labels
    - .spec.source.helm.valuesObject
- changed: '[{"team":"a"},null,{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"valuesObject":{"a":[],"c":"d"},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{"prune":true},"syncOptions":["A=true","B=true"]}}]'
  edited: '[{"team":"a"},null,{"destination":{"namespace":"a","server":"https://kubernetes.default.svc"},"info":[{"name":"a","value":"b"}],"project":"default","source":{"helm":{"parameters":[{"name":"a"},{"name":"b"}],"releaseName":"a","valuesObject":{"a":{"b":1},"c":"d"},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{}}}]'
  rule:
    jqPathExpressions:
    - .metadata.labels
    - .spec.source.helm.valuesObject.c
- changed: '[{"team":"a"},null,{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","revisionHistoryLimit":0,"source":{"helm":{"releaseName":"a","version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"}}]'
  edited: '[{"team":"a"},null,{"destination":{"namespace":"a","server":"https://kubernetes.default.svc"},"info":[{"name":"a","value":"b"}],"project":"default","revisionHistoryLimit":0,"source":{"helm":{"parameters":[{"name":"a"},{"name":"b"}],"releaseName":"a","valuesObject":{"a":{"b":1}},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{"prune":false,"selfHeal":true}}}]'
  rule:
    jsonPointers:
    - /spec/source/helm/valuesObject/c
    - /spec/source/helm/releaseName
- changed: '[{"team":"a"},null,{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"parameters":[{"name":"a"},{"name":"b"}],"valuesObject":{"c":"d"}},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"main"},"syncPolicy":{"automated":{"prune":false,"selfHeal":true},"managedNamespaceMetadata":{"labels":{"a":"b"}},"retry":{}}}]'
  edited: '[null,null,{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"parameters":[{"name":"a","value":"1"}]},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"v1"},"syncPolicy":{"automated":{"prune":false,"selfHeal":true},"managedNamespaceMetadata":{"labels":{"a":"b"}},"retry":{"limit":2}}}]'
  rule:
    jqPathExpressions:
    - .spec.syncPolicy.automated
- changed: '[null,{"note":""},{"destination":{"namespace":"b","server":"https://kubernetes.default.svc"},"info":[{"name":"c","value":"d"}],"project":"default","source":{"helm":{"parameters":[{"name":"a","value":"1"}],"releaseName":"a","valuesObject":{"a":{}},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"main"},"syncPolicy":{"automated":{},"retry":{"limit":2},"syncOptions":["A=true","B=true"]}}]'
  edited: '[null,{"note":"a"},{"destination":{"namespace":"b","server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"releaseName":"a","valuesObject":{"a":{}},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"retry":{}}}]'
  rule:
    jqPathExpressions:
    - .spec.source.helm.valuesObject
    - .spec.source.helm.releaseName
- changed: '[null,{"note":"a"},{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"releaseName":"a","valuesObject":{"a":{}}},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"main"},"syncPolicy":{"automated":{"prune":true},"syncOptions":["A=true","B=true"]}}]'
  edited: '[null,{"note":""},{"destination":{"server":"https://kubernetes.default.svc"},"info":[{"name":"c","value":"d"}],"project":"default","revisionHistoryLimit":1,"source":{"helm":{"releaseName":"a"},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"main"}}]'
  rule:
    jsonPointers:
    - /metadata/labels/team
    - /spec/source/targetRevision
    - /spec/destination/namespace
- changed: '[null,null,{"destination":{"server":"https://kubernetes.default.svc"},"info":[{"name":"c","value":"d"}],"project":"default","source":{"helm":{"parameters":[{"name":"a"},{"name":"b"}]},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"syncOptions":["A=true","B=true"]}}]'
  edited: '[{"team":"a"},null,{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"valuesObject":{"a":0,"c":""}},"path":"app","repoURL":"https://git.example.com/apps.git","targetRevision":"v1"},"syncPolicy":{"syncOptions":["A=true","B=true"]}}]'
  rule:
    jqPathExpressions:
    - .spec.syncPolicy
- changed: '[{"team":"b"},null,{"destination":{"server":"https://kubernetes.default.svc"},"info":[{"name":"c","value":"d"}],"project":"default","source":{"helm":{"parameters":[{"name":"a","value":"1"}],"valuesObject":{"a":{},"c":""},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{},"managedNamespaceMetadata":{"labels":{"a":"b"}},"retry":{"limit":2}}}]'
  edited: '[null,null,{"destination":{"server":"https://kubernetes.default.svc"},"info":[{"name":"a","value":"b"}],"project":"default","revisionHistoryLimit":1,"source":{"helm":{"valuesObject":{"a":{}},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"managedNamespaceMetadata":{"labels":{"a":"b"}},"retry":{"limit":2},"syncOptions":["A=true"]}}]'
  rule:
    jsonPointers:
    - /spec/syncPolicy/retry
    - /spec/source/helm/valuesObject/a
- changed: '[null,null,{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"valuesObject":{"c":""},"version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"automated":{"prune":true},"managedNamespaceMetadata":{"labels":{"a":"b"}},"syncOptions":["A=true"]}}]'
  edited: '[{"team":"a"},null,{"destination":{"server":"https://kubernetes.default.svc"},"project":"default","revisionHistoryLimit":0,"source":{"helm":{"releaseName":"b","version":"v3"},"path":"app","repoURL":"https://git.example.com/apps.git"},"syncPolicy":{"managedNamespaceMetadata":{"labels":{"a":"b"}},"syncOptions":["A=true","B=true"]}}]'
  rule:
    jsonPointers:
    - /spec/syncPolicy/retry
    - /metadata/annotations/note
    - /spec/source/helm/valuesObject/a
