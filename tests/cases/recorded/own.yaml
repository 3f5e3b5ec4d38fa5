# What Argo CD's controller made of each set. Written by the differential benchmark.
'decisions: a missing ConfigMap is an error':
  applications: {}
  failed: true
'decisions: a missing resource is an error':
  applications: {}
  failed: true
'decisions: a name and a selector are an error':
  applications: {}
  failed: true
'decisions: a resource without a status has no decisions':
  applications: {}
  failed: false
'decisions: decisions are given to a legacy template':
  applications:
    case-in-cluster:
      annotations:
        row: in-cluster https://kubernetes.default.svc {{score}} x
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-prod:
      annotations:
        row: prod https://prod.test 1000000 x
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'decisions: decisions are selected by label':
  applications:
    case-dev-one:
      annotations:
        row: '{"clusterName":"Dev_One","name":"Dev_One","server":"https://dev.test"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-in-cluster:
      annotations:
        row: '{"clusterName":"in-cluster","name":"in-cluster","server":"https://kubernetes.default.svc"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-prod:
      annotations:
        row: '{"clusterName":"prod","name":"prod","ratio":"0.5","reasons":"[a b]","score":"1000000","server":"https://prod.test"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'decisions: decisions that name a known cluster are rows':
  applications:
    case-in-cluster:
      annotations:
        row: '{"clusterName":"in-cluster","name":"in-cluster","server":"https://kubernetes.default.svc","values":{"v":"{{.name}}"}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-prod:
      annotations:
        row: '{"clusterName":"prod","name":"prod","ratio":"0.5","reasons":"[a b]","score":"1000000","server":"https://prod.test","values":{"v":"{{.name}}"}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'decoding: a merge key is the same number with or without a point':
  applications:
    case-new:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'decoding: a merge key that no row has':
  applications:
    case-a:
      annotations:
        row: '{"b":"c","name":"a"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'decoding: a null value is empty within a nested generator':
  applications: {}
  failed: true
'decoding: a patch with a bare spec':
  applications: {}
  failed: true
'decoding: a patch''s keys match in any case':
  applications:
    case-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        revisionHistoryLimit: 2
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'decoding: keys match in any case within a nested generator':
  applications: {}
  failed: true
'generators: a broken file fails the set':
  applications: {}
  failed: true
'generators: a child holds one generator':
  applications: {}
  failed: true
'generators: a legacy matrix prints what is not a string':
  applications:
    case-a:
      annotations:
        all: 2e+06 map[k:[1 <nil>]] a!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: a legacy matrix refuses a clash':
  applications: {}
  failed: true
'generators: a legacy merge':
  applications:
    case-a:
      annotations:
        extra: '{{extra}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-b:
      annotations:
        extra: x
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: a linked file is followed':
  applications:
    case-web-prod:
      annotations:
        row: '{"name":"web-prod","path":{"basename":"linked","basenameNormalized":"linked","filename":"config.yaml","filenameNormalized":"config.yaml","path":"linked","segments":["linked"]}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: a matrix fills a cluster selector':
  applications:
    case-prod:
      annotations:
        row: '{"key":"env","metadata":{"labels":{"argocd.argoproj.io/secret-type":"cluster","env":"prod","region":"eu"}},"name":"prod","nameNormalized":"prod","project":"team","server":"https://prod.test","values":{},"want":"prod"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: a matrix fills a nested matrix early':
  applications:
    case-p:
      annotations:
        row: '{"name":"p","w":"q","z":"p-\u003cno value\u003e"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: a matrix fills its second child':
  applications:
    case-apps-my-api:
      annotations:
        row: '{"metadata":{"annotations":{"folder":"apps","repo":"https://git.example.com/apps.git"},"labels":{"argocd.argoproj.io/secret-type":"cluster","env":"dev","example.com/tier":"1"}},"name":"Dev_One","nameNormalized":"dev-one","path":{"basename":"My_Api","basenameNormalized":"my-api","path":"apps/My_Api","segments":["apps","My_Api"]},"project":"","server":"https://dev.test/","values":{"both":"\u003cno
          value\u003e My_Api","early":"Dev_One","late":"My_Api"}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-apps-web:
      annotations:
        row: '{"metadata":{"annotations":{"folder":"apps","repo":"https://git.example.com/apps.git"},"labels":{"argocd.argoproj.io/secret-type":"cluster","env":"dev","example.com/tier":"1"}},"name":"Dev_One","nameNormalized":"dev-one","path":{"basename":"web","basenameNormalized":"web","path":"apps/web","segments":["apps","web"]},"project":"","server":"https://dev.test/","values":{"both":"\u003cno
          value\u003e web","early":"Dev_One","late":"web"}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: a matrix leaves its child''s selector unfilled':
  applications:
    case-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: a matrix makes elements from a file':
  applications:
    case-from-file-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-from-file-b:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: a matrix needs two children':
  applications: {}
  failed: true
'generators: a matrix with an empty first child reads nothing':
  applications: {}
  failed: false
'generators: a merge of cluster values':
  applications:
    case-dev-one:
      annotations:
        values: map[a:base b:base] map[string]string
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-in-cluster:
      annotations:
        values: map[a:base b:base] map[string]string
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-prod:
      annotations:
        values: map[a:base b:prod] map[string]string
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: a merge refuses repeated keys':
  applications: {}
  failed: true
'generators: a missing merge key equals a missing one':
  applications:
    case-a:
      annotations:
        row: '{"added":"x","name":"a","v":{"k":"2"}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: a star in a file pattern crosses slashes':
  applications:
    case-api-a:
      annotations:
        row: '{"big":9007199254740992,"name":"api-a","path":{"basename":"My_Api","basenameNormalized":"my-api","filename":"config.json","filenameNormalized":"config.json","path":"apps/My_Api","segments":["apps","My_Api"]}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-api-b:
      annotations:
        row: '{"name":"api-b","path":{"basename":"My_Api","basenameNormalized":"my-api","filename":"config.json","filenameNormalized":"config.json","path":"apps/My_Api","segments":["apps","My_Api"]}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-hidden:
      annotations:
        row: '{"name":"hidden","path":{"basename":".hidden","basenameNormalized":"hidden","filename":"config.yaml","filenameNormalized":"config.yaml","path":"apps/.hidden","segments":["apps",".hidden"]}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-web:
      annotations:
        row: '{"enabled":false,"name":"web","nothing":null,"owner":{"tags":[],"team":"shop"},"path":{"basename":"web","basenameNormalized":"web","filename":"config.yaml","filenameNormalized":"config.yaml","path":"apps/web","segments":["apps","web"]},"ports":[80,443],"ratio":0.5,"replicas":1000000}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-web-prod:
      annotations:
        row: '{"name":"web-prod","path":{"basename":"prod","basenameNormalized":"prod","filename":"config.yaml","filenameNormalized":"config.yaml","path":"apps/web/overlays/prod","segments":["apps","web","overlays","prod"]}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: an empty file is one row':
  applications:
    case-empty:
      annotations:
        row: '{"path":{"basename":"empty","basenameNormalized":"empty","filename":"config.yaml","filenameNormalized":"config.yaml","path":"empty","segments":["empty"]}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: an empty flat list':
  applications:
    case:
      annotations:
        row: '{"clusters":null} 0'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: cluster labels are a map of strings':
  applications:
    case-prod:
      annotations:
        missing: '[] [<no value>] []'
        types: map[string]string map[string]interface {} map[string]string <no value>
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: cluster labels are refused by hasKey':
  applications: {}
  failed: true
'generators: cluster values do not see each other':
  applications:
    case-prod:
      annotations:
        row: '{"metadata":{"labels":{"argocd.argoproj.io/secret-type":"cluster","env":"prod","region":"eu"}},"name":"prod","nameNormalized":"prod","project":"team","server":"https://prod.test","values":{"a":"prod","b":"\u003cno
          value\u003e"}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: clusters as one flat list':
  applications:
    case:
      annotations:
        row: '{"clusters":[{"metadata":{"labels":{"argocd.argoproj.io/secret-type":"cluster","env":"prod","region":"eu"}},"name":"prod","nameNormalized":"prod","project":"team","server":"https://prod.test","values":{"v":"prod"}}]}'
        types: '[]map[string]interface {} map[string]string'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: clusters by expression':
  applications:
    case-dev-one:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://dev.test/
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: clusters include the local one':
  applications:
    case-dev-one:
      annotations:
        row: '{"metadata":{"annotations":{"folder":"apps","repo":"https://git.example.com/apps.git"},"labels":{"argocd.argoproj.io/secret-type":"cluster","env":"dev","example.com/tier":"1"}},"name":"Dev_One","nameNormalized":"dev-one","project":"","server":"https://dev.test/"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-in-cluster:
      annotations:
        row: '{"name":"in-cluster","nameNormalized":"in-cluster","project":"","server":"https://kubernetes.default.svc"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-prod:
      annotations:
        row: '{"metadata":{"labels":{"argocd.argoproj.io/secret-type":"cluster","env":"prod","region":"eu"}},"name":"prod","nameNormalized":"prod","project":"team","server":"https://prod.test"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: clusters overwrite the secret type':
  applications:
    case-dev-one:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-prod:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: clusters refuse a bad label value':
  applications: {}
  failed: true
'generators: directories one level deep':
  applications:
    case-apps-my-api:
      annotations:
        row: '{"path":{"basename":"My_Api","basenameNormalized":"my-api","path":"apps/My_Api","segments":["apps","My_Api"]}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-apps-web:
      annotations:
        row: '{"path":{"basename":"web","basenameNormalized":"web","path":"apps/web","segments":["apps","web"]}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: directories under a prefix':
  applications:
    case-my-api:
      annotations:
        row: '{"app":{"path":{"basename":"My_Api","basenameNormalized":"my-api","path":"apps/My_Api","segments":["apps","My_Api"]}},"values":{"type":"[]string"}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-web:
      annotations:
        row: '{"app":{"path":{"basename":"web","basenameNormalized":"web","path":"apps/web","segments":["apps","web"]}},"values":{"type":"[]string"}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: directories win over files':
  applications:
    case-empty:
      annotations:
        row: '{"path":{"basename":"empty","basenameNormalized":"empty","path":"empty","segments":["empty"]}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: directories with an exclusion first':
  applications:
    case-apps-my-api:
      annotations:
        row: '{"path":{"basename":"My_Api","basenameNormalized":"my-api","path":"apps/My_Api","segments":["apps","My_Api"]}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-apps-web-overlays-prod:
      annotations:
        row: '{"path":{"basename":"prod","basenameNormalized":"prod","path":"apps/web/overlays/prod","segments":["apps","web","overlays","prod"]}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: every kind of one entry runs':
  applications:
    case-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-prod:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: files less exclusions':
  applications:
    case-root:
      annotations:
        row: '{"elements":[{"name":"from-file-a"},{"name":"from-file-b"}],"name":"root","path":{"basename":".","basenameNormalized":"","filename":"root.yaml","filenameNormalized":"root.yaml","path":".","segments":["."]}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-web:
      annotations:
        row: '{"enabled":false,"name":"web","nothing":null,"owner":{"tags":[],"team":"shop"},"path":{"basename":"web","basenameNormalized":"web","filename":"config.yaml","filenameNormalized":"config.yaml","path":"apps/web","segments":["apps","web"]},"ports":[80,443],"ratio":0.5,"replicas":1000000}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: git needs a pattern':
  applications: {}
  failed: true
'generators: git needs a project that exists':
  applications: {}
  failed: true
'generators: git needs a revision that exists':
  applications: {}
  failed: true
'generators: later children of a merge win':
  applications:
    case-a:
      annotations:
        row: '{"flag":false,"m":{"x":3,"z":1},"name":"a"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-b:
      annotations:
        row: '{"m":{"x":1},"name":"b"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: legacy clusters':
  applications:
    case-dev-one:
      annotations:
        all: https://dev.test/  1 apps Dev_One-{{values.b}}
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-in-cluster:
      annotations:
        all: https://kubernetes.default.svc  {{metadata.labels.example.com/tier}}
          {{metadata.annotations.folder}} in-cluster-{{values.b}}
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-prod:
      annotations:
        all: https://prod.test team {{metadata.labels.example.com/tier}} {{metadata.annotations.folder}}
          prod-{{values.b}}
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: legacy directories':
  applications:
    case-my-api:
      annotations:
        all: apps/My_Api apps {{p.path[2]}} My_Api {{path}}
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-web:
      annotations:
        all: apps/web apps {{p.path[2]}} web {{path}}
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: legacy files are flattened':
  applications:
    case-root:
      annotations:
        all: '{{replicas}} {{ratio}} {{enabled}} {{nothing}} {{ports.1}} {{owner.team}}
          {{owner.tags}}'
        path: '. . root.yaml root.yaml '
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-web:
      annotations:
        all: 1e+06 0.5 false <nil> 443 shop {{owner.tags}}
        path: apps/web apps config.yaml config.yaml web
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: legacy list flattens values':
  applications:
    case-a:
      annotations:
        k: v {{ count }} {{}}
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-b:
      annotations:
        k: '{{values.k}} {{ count }} {{}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: legacy list refuses a number':
  applications: {}
  failed: true
'generators: list elements are taken as they are':
  applications:
    case-a:
      annotations:
        printed: 1e+06 map[list:[1 x]] <no value>
        row: '{"deep":{"list":[1,"x"]},"name":"a","size":1000000,"true":true}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: list elementsYaml is appended':
  applications:
    case-a:
      annotations:
        row: '{"name":"a"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-b:
      annotations:
        row: '{"flag":true,"name":"b","octal":8}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: list elementsYaml must be a list':
  applications: {}
  failed: true
'generators: list without elements is empty':
  applications: {}
  failed: false
'generators: selectors need valid keys':
  applications: {}
  failed: true
'generators: selectors see flattened parameters':
  applications:
    case-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: selectors see path segments as one value':
  applications:
    case-apps-web:
      annotations:
        row: '{"path":{"basename":"web","basenameNormalized":"web","path":"apps/web","segments":["apps","web"]}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: selectors take any value':
  applications:
    case-prod:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'generators: the first child of a matrix wins':
  applications:
    case-a:
      annotations:
        row: '{"gone":null,"m":{"list":[1],"none":"","x":1,"z":3},"name":"a","s":"text"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'lifecycle: a jq path ignores a difference in one Application':
  applications:
    case-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      labels:
        env: dev
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-b:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      labels:
        env: prod
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-c:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      labels:
        env: other
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'lifecycle: a pointer ignores a difference':
  applications:
    case-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-b:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-c:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'lifecycle: a rollout keeps to maxUpdate':
  applications:
    case-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      labels:
        env: dev
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-b:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      labels:
        env: prod
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-c:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      labels:
        env: other
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'lifecycle: a rollout starts with its first step':
  applications:
    case-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      labels:
        env: dev
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
        syncPolicy:
          retry:
            limit: 2
          syncOptions:
          - CreateNamespace=true
    case-b:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      labels:
        env: prod
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
        syncPolicy:
          retry:
            limit: 2
          syncOptions:
          - CreateNamespace=true
    case-c:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      labels:
        env: other
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
        syncPolicy:
          retry:
            limit: 2
          syncOptions:
          - CreateNamespace=true
  failed: false
'lifecycle: create-delete does not update':
  applications:
    case-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-b:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-c:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'lifecycle: create-only neither updates nor prunes':
  applications:
    case-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-b:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-c:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'lifecycle: create-update does not prune':
  applications:
    case-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-b:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-c:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'plugin: a plugin gets its input and gives rows':
  applications:
    case-api:
      annotations:
        id: "1.296269e+06"
        row: '{"asked":{"applicationSetName":"case","input":{"parameters":{"count":3,"deep":{"list":[1,"x"]},"text":"a
          \"b\"\nc"}}},"generator":{"input":{"parameters":{"count":3,"deep":{"list":[1,"x"]},"text":"a
          \"b\"\nc"}}},"id":1296269,"name":"api","topics":["service","go"],"values":{"v":"api!"}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-empty:
      annotations:
        id: "4"
        row: '{"asked":{"applicationSetName":"case","input":{"parameters":{"count":3,"deep":{"list":[1,"x"]},"text":"a
          \"b\"\nc"}}},"generator":{"input":{"parameters":{"count":3,"deep":{"list":[1,"x"]},"text":"a
          \"b\"\nc"}}},"id":4,"name":"empty","topics":[],"values":{"v":"empty!"}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps:
      annotations:
        id: "2"
        row: '{"asked":{"applicationSetName":"case","input":{"parameters":{"count":3,"deep":{"list":[1,"x"]},"text":"a
          \"b\"\nc"}}},"generator":{"input":{"parameters":{"count":3,"deep":{"list":[1,"x"]},"text":"a
          \"b\"\nc"}}},"id":2,"name":"example-apps","topics":[],"values":{"v":"example-apps!"}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app:
      annotations:
        id: "3"
        row: '{"asked":{"applicationSetName":"case","input":{"parameters":{"count":3,"deep":{"list":[1,"x"]},"text":"a
          \"b\"\nc"}}},"generator":{"input":{"parameters":{"count":3,"deep":{"list":[1,"x"]},"text":"a
          \"b\"\nc"}}},"id":3,"name":"test-app","topics":["web"],"values":{"v":"test-app!"}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'plugin: a plugin is asked for each row of a matrix':
  applications:
    case-api-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-api-b:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-empty-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-empty-b:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps-b:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-b:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'plugin: a plugin needs no input':
  applications:
    case-api:
      annotations:
        asked: '{"applicationSetName":"case","input":{}}'
        input: '{"input":{"parameters":null}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-empty:
      annotations:
        asked: '{"applicationSetName":"case","input":{}}'
        input: '{"input":{"parameters":null}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps:
      annotations:
        asked: '{"applicationSetName":"case","input":{}}'
        input: '{"input":{"parameters":null}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app:
      annotations:
        asked: '{"applicationSetName":"case","input":{}}'
        input: '{"input":{"parameters":null}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'plugin: a plugin that refuses is an error':
  applications: {}
  failed: true
'plugin: a plugin without a ConfigMap is an error':
  applications: {}
  failed: true
'plugin: a plugin''s input has no fields of its own':
  applications: {}
  failed: true
'plugin: a plugin''s input is unparsed JSON':
  applications:
    case-api:
      annotations:
        printed: '{[51]} {"list":[1,"x"]}'
        raw: '3 3 {"list":[1,"x"]} {"list":[1,"x"]} "a \"b\"\nc" "a \"b\"\nc" '
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-empty:
      annotations:
        printed: '{[51]} {"list":[1,"x"]}'
        raw: '3 3 {"list":[1,"x"]} {"list":[1,"x"]} "a \"b\"\nc" "a \"b\"\nc" '
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps:
      annotations:
        printed: '{[51]} {"list":[1,"x"]}'
        raw: '3 3 {"list":[1,"x"]} {"list":[1,"x"]} "a \"b\"\nc" "a \"b\"\nc" '
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app:
      annotations:
        printed: '{[51]} {"list":[1,"x"]}'
        raw: '3 3 {"list":[1,"x"]} {"list":[1,"x"]} "a \"b\"\nc" "a \"b\"\nc" '
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'plugin: a plugin''s input stays unparsed in a matrix':
  applications:
    case-api:
      annotations:
        raw: '"a \"b\"\nc"'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-empty:
      annotations:
        raw: '"a \"b\"\nc"'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps:
      annotations:
        raw: '"a \"b\"\nc"'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app:
      annotations:
        raw: '"a \"b\"\nc"'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'plugin: a plugin''s rows are flattened for a legacy template':
  applications:
    case-api:
      annotations:
        row: |-
          1.296269e+06 service a "b"
          c {{generator.input.parameters.count}} api!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-empty:
      annotations:
        row: |-
          4 {{topics.0}} a "b"
          c {{generator.input.parameters.count}} empty!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps:
      annotations:
        row: |-
          2 {{topics.0}} a "b"
          c {{generator.input.parameters.count}} example-apps!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app:
      annotations:
        row: |-
          3 web a "b"
          c {{generator.input.parameters.count}} test-app!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'pull-request: a missing repository is an error':
  applications: {}
  failed: true
'pull-request: azuredevops gives pull requests':
  applications:
    case-7:
      annotations:
        labels: 2 [preview team a] preview+team a
        row: '{"author":"dev","branch":"change-7","branch_slug":"change-7","head_sha":"cc893a0ff3def90d93e2c0bef8847d94b894e5b1","head_short_sha":"cc893a0f","head_short_sha_7":"cc893a0","labels":["preview","team
          a"],"number":"7","target_branch":"main","target_branch_slug":"main","title":"Change
          7"}'
        title: Change 7
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-1000000:
      annotations:
        labels: '0 [] '
        row: '{"author":"dev","branch":"Fix/Über_long-branch-name-that-goes-on-and-on-beyond-fifty-characters","branch_slug":"fix-uber-long-branch-name-that-goes-on-and-on","head_sha":"1d88123d32180a93c67e6f2aecbf2cd6dce5797e","head_short_sha":"1d88123d","head_short_sha_7":"1d88123","labels":[],"number":"1000000","target_branch":"release/1.0","target_branch_slug":"release-1-0","title":"Say
          \"hi\"\\\nto {{.author}} \u0026 {{author}}"}'
        title: |-
          Say "hi"\
          to {{.author}} & {{author}}
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'pull-request: azuredevops gives them to a legacy template':
  applications:
    case-7:
      annotations:
        more: cc893a0ff3def90d93e2c0bef8847d94b894e5b1 cc893a0f cc893a0 {{labels}}
          7!
        row: Change 7 dev change-7 change-7 main main
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-1000000:
      annotations:
        more: 1d88123d32180a93c67e6f2aecbf2cd6dce5797e 1d88123d 1d88123 {{labels}}
          1000000!
        row: |-
          Say "hi"\
          to {{.author}} & {{author}} dev Fix/Über_long-branch-name-that-goes-on-and-on-beyond-fifty-characters fix-uber-long-branch-name-that-goes-on-and-on release/1.0 release-1-0
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'pull-request: azuredevops may find no repository':
  applications: {}
  failed: false
'pull-request: azuredevops wants every label':
  applications:
    case-7:
      annotations:
        labels: 2 [preview team a] preview+team a
        row: '{"author":"dev","branch":"change-7","branch_slug":"change-7","head_sha":"cc893a0ff3def90d93e2c0bef8847d94b894e5b1","head_short_sha":"cc893a0f","head_short_sha_7":"cc893a0","labels":["preview","team
          a"],"number":"7","target_branch":"main","target_branch_slug":"main","title":"Change
          7"}'
        title: Change 7
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'pull-request: bitbucket gives pull requests':
  applications:
    case-7:
      annotations:
        labels: '0 [] '
        row: '{"author":"dev","branch":"change-7","branch_slug":"change-7","head_sha":"cc893a0ff3de","head_short_sha":"cc893a0f","head_short_sha_7":"cc893a0","labels":null,"number":"7","target_branch":"main","target_branch_slug":"main","title":"Change
          7"}'
        title: Change 7
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-1000000:
      annotations:
        labels: '0 [] '
        row: '{"author":"dev","branch":"Fix/Über_long-branch-name-that-goes-on-and-on-beyond-fifty-characters","branch_slug":"fix-uber-long-branch-name-that-goes-on-and-on","head_sha":"1d88123d3218","head_short_sha":"1d88123d","head_short_sha_7":"1d88123","labels":null,"number":"1000000","target_branch":"release/1.0","target_branch_slug":"release-1-0","title":"Say
          \"hi\"\\\nto {{.author}} \u0026 {{author}}"}'
        title: |-
          Say "hi"\
          to {{.author}} & {{author}}
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'pull-request: bitbucket gives them to a legacy template':
  applications:
    case-7:
      annotations:
        more: cc893a0ff3de cc893a0f cc893a0 {{labels}} 7!
        row: Change 7 dev change-7 change-7 main main
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-1000000:
      annotations:
        more: 1d88123d3218 1d88123d 1d88123 {{labels}} 1000000!
        row: |-
          Say "hi"\
          to {{.author}} & {{author}} dev Fix/Über_long-branch-name-that-goes-on-and-on-beyond-fifty-characters fix-uber-long-branch-name-that-goes-on-and-on release/1.0 release-1-0
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'pull-request: bitbucket may find no repository':
  applications: {}
  failed: false
'pull-request: bitbucketServer gives pull requests':
  applications:
    case-7:
      annotations:
        labels: '0 [] '
        row: '{"author":"dev","branch":"change-7","branch_slug":"change-7","head_sha":"cc893a0ff3def90d93e2c0bef8847d94b894e5b1","head_short_sha":"cc893a0f","head_short_sha_7":"cc893a0","labels":[],"number":"7","target_branch":"main","target_branch_slug":"main","title":"Change
          7"}'
        title: Change 7
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-1000000:
      annotations:
        labels: '0 [] '
        row: '{"author":"dev","branch":"Fix/Über_long-branch-name-that-goes-on-and-on-beyond-fifty-characters","branch_slug":"fix-uber-long-branch-name-that-goes-on-and-on","head_sha":"1d88123d32180a93c67e6f2aecbf2cd6dce5797e","head_short_sha":"1d88123d","head_short_sha_7":"1d88123","labels":[],"number":"1000000","target_branch":"release/1.0","target_branch_slug":"release-1-0","title":"Say
          \"hi\"\\\nto {{.author}} \u0026 {{author}}"}'
        title: |-
          Say "hi"\
          to {{.author}} & {{author}}
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'pull-request: bitbucketServer gives them to a legacy template':
  applications:
    case-7:
      annotations:
        more: cc893a0ff3def90d93e2c0bef8847d94b894e5b1 cc893a0f cc893a0 {{labels}}
          7!
        row: Change 7 dev change-7 change-7 main main
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-1000000:
      annotations:
        more: 1d88123d32180a93c67e6f2aecbf2cd6dce5797e 1d88123d 1d88123 {{labels}}
          1000000!
        row: |-
          Say "hi"\
          to {{.author}} & {{author}} dev Fix/Über_long-branch-name-that-goes-on-and-on-beyond-fifty-characters fix-uber-long-branch-name-that-goes-on-and-on release/1.0 release-1-0
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'pull-request: bitbucketServer may find no repository':
  applications: {}
  failed: false
'pull-request: everything in a filter must match':
  applications:
    case-1000000:
      annotations:
        labels: '0 [] '
        row: '{"author":"dev","branch":"Fix/Über_long-branch-name-that-goes-on-and-on-beyond-fifty-characters","branch_slug":"fix-uber-long-branch-name-that-goes-on-and-on","head_sha":"1d88123d32180a93c67e6f2aecbf2cd6dce5797e","head_short_sha":"1d88123d","head_short_sha_7":"1d88123","labels":null,"number":"1000000","target_branch":"release/1.0","target_branch_slug":"release-1-0","title":"Say
          \"hi\"\\\nto {{.author}} \u0026 {{author}}"}'
        title: |-
          Say "hi"\
          to {{.author}} & {{author}}
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'pull-request: gitea gives pull requests':
  applications:
    case-7:
      annotations:
        labels: 2 [preview team a] preview+team a
        row: '{"author":"dev","branch":"change-7","branch_slug":"change-7","head_sha":"cc893a0ff3def90d93e2c0bef8847d94b894e5b1","head_short_sha":"cc893a0f","head_short_sha_7":"cc893a0","labels":["preview","team
          a"],"number":"7","target_branch":"main","target_branch_slug":"main","title":"Change
          7"}'
        title: Change 7
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-1000000:
      annotations:
        labels: '0 [] '
        row: '{"author":"dev","branch":"Fix/Über_long-branch-name-that-goes-on-and-on-beyond-fifty-characters","branch_slug":"fix-uber-long-branch-name-that-goes-on-and-on","head_sha":"1d88123d32180a93c67e6f2aecbf2cd6dce5797e","head_short_sha":"1d88123d","head_short_sha_7":"1d88123","labels":null,"number":"1000000","target_branch":"release/1.0","target_branch_slug":"release-1-0","title":"Say
          \"hi\"\\\nto {{.author}} \u0026 {{author}}"}'
        title: |-
          Say "hi"\
          to {{.author}} & {{author}}
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'pull-request: gitea gives them to a legacy template':
  applications:
    case-7:
      annotations:
        more: cc893a0ff3def90d93e2c0bef8847d94b894e5b1 cc893a0f cc893a0 {{labels}}
          7!
        row: Change 7 dev change-7 change-7 main main
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-1000000:
      annotations:
        more: 1d88123d32180a93c67e6f2aecbf2cd6dce5797e 1d88123d 1d88123 {{labels}}
          1000000!
        row: |-
          Say "hi"\
          to {{.author}} & {{author}} dev Fix/Über_long-branch-name-that-goes-on-and-on-beyond-fifty-characters fix-uber-long-branch-name-that-goes-on-and-on release/1.0 release-1-0
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'pull-request: gitea may find no repository':
  applications: {}
  failed: false
'pull-request: gitea wants every label':
  applications:
    case-7:
      annotations:
        labels: 2 [preview team a] preview+team a
        row: '{"author":"dev","branch":"change-7","branch_slug":"change-7","head_sha":"cc893a0ff3def90d93e2c0bef8847d94b894e5b1","head_short_sha":"cc893a0f","head_short_sha_7":"cc893a0","labels":["preview","team
          a"],"number":"7","target_branch":"main","target_branch_slug":"main","title":"Change
          7"}'
        title: Change 7
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'pull-request: github gives pull requests':
  applications:
    case-7:
      annotations:
        labels: 2 [preview team a] preview+team a
        row: '{"author":"dev","branch":"change-7","branch_slug":"change-7","head_sha":"cc893a0ff3def90d93e2c0bef8847d94b894e5b1","head_short_sha":"cc893a0f","head_short_sha_7":"cc893a0","labels":["preview","team
          a"],"number":"7","target_branch":"main","target_branch_slug":"main","title":"Change
          7"}'
        title: Change 7
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-1000000:
      annotations:
        labels: '0 [] '
        row: '{"author":"dev","branch":"Fix/Über_long-branch-name-that-goes-on-and-on-beyond-fifty-characters","branch_slug":"fix-uber-long-branch-name-that-goes-on-and-on","head_sha":"1d88123d32180a93c67e6f2aecbf2cd6dce5797e","head_short_sha":"1d88123d","head_short_sha_7":"1d88123","labels":null,"number":"1000000","target_branch":"release/1.0","target_branch_slug":"release-1-0","title":"Say
          \"hi\"\\\nto {{.author}} \u0026 {{author}}"}'
        title: |-
          Say "hi"\
          to {{.author}} & {{author}}
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'pull-request: github gives them to a legacy template':
  applications:
    case-7:
      annotations:
        more: cc893a0ff3def90d93e2c0bef8847d94b894e5b1 cc893a0f cc893a0 {{labels}}
          7!
        row: Change 7 dev change-7 change-7 main main
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-1000000:
      annotations:
        more: 1d88123d32180a93c67e6f2aecbf2cd6dce5797e 1d88123d 1d88123 {{labels}}
          1000000!
        row: |-
          Say "hi"\
          to {{.author}} & {{author}} dev Fix/Über_long-branch-name-that-goes-on-and-on-beyond-fifty-characters fix-uber-long-branch-name-that-goes-on-and-on release/1.0 release-1-0
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'pull-request: github may find no repository':
  applications: {}
  failed: false
'pull-request: github wants every label':
  applications:
    case-7:
      annotations:
        labels: 2 [preview team a] preview+team a
        row: '{"author":"dev","branch":"change-7","branch_slug":"change-7","head_sha":"cc893a0ff3def90d93e2c0bef8847d94b894e5b1","head_short_sha":"cc893a0f","head_short_sha_7":"cc893a0","labels":["preview","team
          a"],"number":"7","target_branch":"main","target_branch_slug":"main","title":"Change
          7"}'
        title: Change 7
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'pull-request: gitlab gives pull requests':
  applications:
    case-7:
      annotations:
        labels: 2 [preview team a] preview+team a
        row: '{"author":"dev","branch":"change-7","branch_slug":"change-7","head_sha":"cc893a0ff3def90d93e2c0bef8847d94b894e5b1","head_short_sha":"cc893a0f","head_short_sha_7":"cc893a0","labels":["preview","team
          a"],"number":"7","target_branch":"main","target_branch_slug":"main","title":"Change
          7"}'
        title: Change 7
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-1000000:
      annotations:
        labels: '0 [] '
        row: '{"author":"dev","branch":"Fix/Über_long-branch-name-that-goes-on-and-on-beyond-fifty-characters","branch_slug":"fix-uber-long-branch-name-that-goes-on-and-on","head_sha":"1d88123d32180a93c67e6f2aecbf2cd6dce5797e","head_short_sha":"1d88123d","head_short_sha_7":"1d88123","labels":[],"number":"1000000","target_branch":"release/1.0","target_branch_slug":"release-1-0","title":"Say
          \"hi\"\\\nto {{.author}} \u0026 {{author}}"}'
        title: |-
          Say "hi"\
          to {{.author}} & {{author}}
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'pull-request: gitlab gives them to a legacy template':
  applications:
    case-7:
      annotations:
        more: cc893a0ff3def90d93e2c0bef8847d94b894e5b1 cc893a0f cc893a0 {{labels}}
          7!
        row: Change 7 dev change-7 change-7 main main
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-1000000:
      annotations:
        more: 1d88123d32180a93c67e6f2aecbf2cd6dce5797e 1d88123d 1d88123 {{labels}}
          1000000!
        row: |-
          Say "hi"\
          to {{.author}} & {{author}} dev Fix/Über_long-branch-name-that-goes-on-and-on-beyond-fifty-characters fix-uber-long-branch-name-that-goes-on-and-on release/1.0 release-1-0
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'pull-request: gitlab may find no repository':
  applications: {}
  failed: false
'pull-request: gitlab selects by state':
  applications: {}
  failed: false
'pull-request: gitlab wants every label':
  applications:
    case-7:
      annotations:
        labels: 2 [preview team a] preview+team a
        row: '{"author":"dev","branch":"change-7","branch_slug":"change-7","head_sha":"cc893a0ff3def90d93e2c0bef8847d94b894e5b1","head_short_sha":"cc893a0f","head_short_sha_7":"cc893a0","labels":["preview","team
          a"],"number":"7","target_branch":"main","target_branch_slug":"main","title":"Change
          7"}'
        title: Change 7
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: a branch must pass one filter of each group':
  applications:
    case-api-feature-big-one:
      annotations:
        id: "1296269"
        row: '{"branch":"feature/Big_One","branchNormalized":"feature-big-one","labels":"service,go","organization":"acme","repository":"api","repository_id":1296269,"sha":"79b414b11ebad42025b5cc259dbf40a183278cfd","short_sha":"79b414b1","short_sha_7":"79b414b","url":"ssh://git@git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-api-main:
      annotations:
        id: "1296269"
        row: '{"branch":"main","branchNormalized":"main","labels":"service,go","organization":"acme","repository":"api","repository_id":1296269,"sha":"6c0099a9fecbd455f4ee7cb752ca604aa5651014","short_sha":"6c0099a9","short_sha_7":"6c0099a","url":"ssh://git@git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: a legacy matrix prints a numeric id':
  applications:
    case-api:
      annotations:
        id: "1296269"
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps:
      annotations:
        id: "2"
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app:
      annotations:
        id: "3"
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: a malformed pattern is an error':
  applications: {}
  failed: true
'scm-provider: a missing organisation is an error':
  applications: {}
  failed: true
'scm-provider: a missing token is an error':
  applications: {}
  failed: true
'scm-provider: a numeric id is selected by its digits':
  applications:
    case-api-main:
      annotations:
        id: "1296269"
        row: '{"branch":"main","branchNormalized":"main","labels":"service,go","organization":"acme/platform","repository":"api","repository_id":1296269,"sha":"6c0099a9fecbd455f4ee7cb752ca604aa5651014","short_sha":"6c0099a9","short_sha_7":"6c0099a","url":"ssh://git@git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: a numeric id stays literal in a legacy template':
  applications:
    case-api:
      annotations:
        id: '{{repository_id}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps:
      annotations:
        id: '{{repository_id}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app:
      annotations:
        id: '{{repository_id}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: a refused login is an error':
  applications: {}
  failed: true
'scm-provider: an empty filter is no filter':
  applications:
    case-test-app-main:
      annotations:
        id: "3"
        row: '{"branch":"main","branchNormalized":"main","labels":"web","organization":"acme","repository":"test-app","repository_id":3,"sha":"f96f3843041bd62a3d3f2ba37107674166b55ffc","short_sha":"f96f3843","short_sha_7":"f96f384","url":"ssh://git@git.example.com/acme/test-app.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: an empty repository fails gitea':
  applications: {}
  failed: true
'scm-provider: an unknown protocol is an error':
  applications: {}
  failed: true
'scm-provider: archived repositories can be left out':
  applications:
    case-api-main:
      annotations:
        id: "1296269"
        row: '{"branch":"main","branchNormalized":"main","labels":"service,go","organization":"acme","repository":"api","repository_id":1296269,"sha":"6c0099a9fecbd455f4ee7cb752ca604aa5651014","short_sha":"6c0099a9","short_sha_7":"6c0099a","url":"ssh://git@git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        id: "3"
        row: '{"branch":"main","branchNormalized":"main","labels":"web","organization":"acme","repository":"test-app","repository_id":3,"sha":"f96f3843041bd62a3d3f2ba37107674166b55ffc","short_sha":"f96f3843","short_sha_7":"f96f384","url":"ssh://git@git.example.com/acme/test-app.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: awsCodeCommit filters by path':
  applications:
    case-api-main:
      annotations:
        id: 00000000-0000-4000-8000-000001296269
        row: '{"branch":"main","branchNormalized":"main","labels":"","organization":"111111111111","repository":"api","repository_id":"00000000-0000-4000-8000-000001296269","sha":"","short_sha":"","short_sha_7":"","url":"ssh://git@git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        id: 00000000-0000-4000-8000-000000000003
        row: '{"branch":"main","branchNormalized":"main","labels":"","organization":"111111111111","repository":"test-app","repository_id":"00000000-0000-4000-8000-000000000003","sha":"","short_sha":"","short_sha_7":"","url":"ssh://git@git.example.com/acme/test-app.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: awsCodeCommit gives all branches to a legacy template':
  applications:
    case-api-feature-big-one:
      annotations:
        row: 111111111111 https://git-codecommit.eu-west-1.amazonaws.com/v1/repos/api
          feature/Big_One     api!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-api-main:
      annotations:
        row: 111111111111 https://git-codecommit.eu-west-1.amazonaws.com/v1/repos/api
          main     api!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps-trunk:
      annotations:
        row: 111111111111 https://git-codecommit.eu-west-1.amazonaws.com/v1/repos/example-apps
          trunk     example-apps!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        row: 111111111111 https://git-codecommit.eu-west-1.amazonaws.com/v1/repos/test-app
          main     test-app!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: awsCodeCommit gives default branches':
  applications:
    case-api-main:
      annotations:
        id: 00000000-0000-4000-8000-000001296269
        row: '{"branch":"main","branchNormalized":"main","labels":"","organization":"111111111111","repository":"api","repository_id":"00000000-0000-4000-8000-000001296269","sha":"","short_sha":"","short_sha_7":"","url":"ssh://git@git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps-trunk:
      annotations:
        id: 00000000-0000-4000-8000-000000000002
        row: '{"branch":"trunk","branchNormalized":"trunk","labels":"","organization":"111111111111","repository":"example-apps","repository_id":"00000000-0000-4000-8000-000000000002","sha":"","short_sha":"","short_sha_7":"","url":"ssh://git@git.example.com/acme/example-apps.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        id: 00000000-0000-4000-8000-000000000003
        row: '{"branch":"main","branchNormalized":"main","labels":"","organization":"111111111111","repository":"test-app","repository_id":"00000000-0000-4000-8000-000000000003","sha":"","short_sha":"","short_sha_7":"","url":"ssh://git@git.example.com/acme/test-app.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: awsCodeCommit selects by tag under a role':
  applications:
    case-api-main:
      annotations:
        id: 00000000-0000-4000-8000-000001296269
        row: '{"branch":"main","branchNormalized":"main","labels":"","organization":"222222222222","repository":"api","repository_id":"00000000-0000-4000-8000-000001296269","sha":"","short_sha":"","short_sha_7":"","url":"https://git-codecommit-fips.eu-west-1.amazonaws.com/v1/repos/api"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: azureDevOps filters by path':
  applications:
    case-api-main:
      annotations:
        id: 00000000-0000-4000-8000-000001296269
        row: '{"branch":"main","branchNormalized":"main","labels":"","organization":"acme","repository":"api","repository_id":"00000000-0000-4000-8000-000001296269","sha":"6c0099a9fecbd455f4ee7cb752ca604aa5651014","short_sha":"6c0099a9","short_sha_7":"6c0099a","url":"https://git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        id: 00000000-0000-4000-8000-000000000003
        row: '{"branch":"main","branchNormalized":"main","labels":"","organization":"acme","repository":"test-app","repository_id":"00000000-0000-4000-8000-000000000003","sha":"f96f3843041bd62a3d3f2ba37107674166b55ffc","short_sha":"f96f3843","short_sha_7":"f96f384","url":"https://git.example.com/acme/test-app.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: azureDevOps gives all branches to a legacy template':
  applications:
    case-api-feature-big-one:
      annotations:
        row: acme https://git.example.com/acme/api.git feature/Big_One 79b414b11ebad42025b5cc259dbf40a183278cfd
          79b414b1 79b414b  api!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-api-main:
      annotations:
        row: acme https://git.example.com/acme/api.git main 6c0099a9fecbd455f4ee7cb752ca604aa5651014
          6c0099a9 6c0099a  api!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        row: acme https://git.example.com/acme/test-app.git main f96f3843041bd62a3d3f2ba37107674166b55ffc
          f96f3843 f96f384  test-app!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: azureDevOps gives default branches':
  applications:
    case-api-main:
      annotations:
        id: 00000000-0000-4000-8000-000001296269
        row: '{"branch":"main","branchNormalized":"main","labels":"","organization":"acme","repository":"api","repository_id":"00000000-0000-4000-8000-000001296269","sha":"6c0099a9fecbd455f4ee7cb752ca604aa5651014","short_sha":"6c0099a9","short_sha_7":"6c0099a","url":"https://git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        id: 00000000-0000-4000-8000-000000000003
        row: '{"branch":"main","branchNormalized":"main","labels":"","organization":"acme","repository":"test-app","repository_id":"00000000-0000-4000-8000-000000000003","sha":"f96f3843041bd62a3d3f2ba37107674166b55ffc","short_sha":"f96f3843","short_sha_7":"f96f384","url":"https://git.example.com/acme/test-app.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: bitbucket filters by path':
  applications:
    case-api-main:
      annotations:
        id: '{00000000-0000-4000-8000-000001296269}'
        row: '{"branch":"main","branchNormalized":"main","labels":"","organization":"acme","repository":"api","repository_id":"{00000000-0000-4000-8000-000001296269}","sha":"6c0099a9fecbd455f4ee7cb752ca604aa5651014","short_sha":"6c0099a9","short_sha_7":"6c0099a","url":"ssh://git@git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        id: '{00000000-0000-4000-8000-000000000003}'
        row: '{"branch":"main","branchNormalized":"main","labels":"","organization":"acme","repository":"test-app","repository_id":"{00000000-0000-4000-8000-000000000003}","sha":"f96f3843041bd62a3d3f2ba37107674166b55ffc","short_sha":"f96f3843","short_sha_7":"f96f384","url":"ssh://git@git.example.com/acme/test-app.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: bitbucket gives all branches to a legacy template':
  applications:
    case-api-feature-big-one:
      annotations:
        row: acme https://git.example.com/acme/api.git feature/Big_One 79b414b11ebad42025b5cc259dbf40a183278cfd
          79b414b1 79b414b  api!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-api-main:
      annotations:
        row: acme https://git.example.com/acme/api.git main 6c0099a9fecbd455f4ee7cb752ca604aa5651014
          6c0099a9 6c0099a  api!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps-trunk:
      annotations:
        row: acme https://git.example.com/acme/example-apps.git trunk d641d5068b61c7f58936db642e1b3152f60fca7f
          d641d506 d641d50  example-apps!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        row: acme https://git.example.com/acme/test-app.git main f96f3843041bd62a3d3f2ba37107674166b55ffc
          f96f3843 f96f384  test-app!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: bitbucket gives default branches':
  applications:
    case-api-main:
      annotations:
        id: '{00000000-0000-4000-8000-000001296269}'
        row: '{"branch":"main","branchNormalized":"main","labels":"","organization":"acme","repository":"api","repository_id":"{00000000-0000-4000-8000-000001296269}","sha":"6c0099a9fecbd455f4ee7cb752ca604aa5651014","short_sha":"6c0099a9","short_sha_7":"6c0099a","url":"ssh://git@git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps-trunk:
      annotations:
        id: '{00000000-0000-4000-8000-000000000002}'
        row: '{"branch":"trunk","branchNormalized":"trunk","labels":"","organization":"acme","repository":"example-apps","repository_id":"{00000000-0000-4000-8000-000000000002}","sha":"d641d5068b61c7f58936db642e1b3152f60fca7f","short_sha":"d641d506","short_sha_7":"d641d50","url":"ssh://git@git.example.com/acme/example-apps.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        id: '{00000000-0000-4000-8000-000000000003}'
        row: '{"branch":"main","branchNormalized":"main","labels":"","organization":"acme","repository":"test-app","repository_id":"{00000000-0000-4000-8000-000000000003}","sha":"f96f3843041bd62a3d3f2ba37107674166b55ffc","short_sha":"f96f3843","short_sha_7":"f96f384","url":"ssh://git@git.example.com/acme/test-app.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: bitbucketServer filters by path':
  applications:
    case-api-main:
      annotations:
        id: "1296269"
        row: '{"branch":"main","branchNormalized":"main","labels":"","organization":"acme","repository":"api","repository_id":1296269,"sha":"6c0099a9fecbd455f4ee7cb752ca604aa5651014","short_sha":"6c0099a9","short_sha_7":"6c0099a","url":"ssh://git@git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        id: "3"
        row: '{"branch":"main","branchNormalized":"main","labels":"","organization":"acme","repository":"test-app","repository_id":3,"sha":"f96f3843041bd62a3d3f2ba37107674166b55ffc","short_sha":"f96f3843","short_sha_7":"f96f384","url":"ssh://git@git.example.com/acme/test-app.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: bitbucketServer gives all branches to a legacy template':
  applications:
    case-api-feature-big-one:
      annotations:
        row: acme https://git.example.com/acme/api.git feature/Big_One 79b414b11ebad42025b5cc259dbf40a183278cfd
          79b414b1 79b414b  api!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-api-main:
      annotations:
        row: acme https://git.example.com/acme/api.git main 6c0099a9fecbd455f4ee7cb752ca604aa5651014
          6c0099a9 6c0099a  api!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps-trunk:
      annotations:
        row: acme https://git.example.com/acme/example-apps.git trunk d641d5068b61c7f58936db642e1b3152f60fca7f
          d641d506 d641d50  example-apps!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        row: acme https://git.example.com/acme/test-app.git main f96f3843041bd62a3d3f2ba37107674166b55ffc
          f96f3843 f96f384  test-app!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: bitbucketServer gives default branches':
  applications:
    case-api-main:
      annotations:
        id: "1296269"
        row: '{"branch":"main","branchNormalized":"main","labels":"","organization":"acme","repository":"api","repository_id":1296269,"sha":"6c0099a9fecbd455f4ee7cb752ca604aa5651014","short_sha":"6c0099a9","short_sha_7":"6c0099a","url":"ssh://git@git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps-trunk:
      annotations:
        id: "2"
        row: '{"branch":"trunk","branchNormalized":"trunk","labels":"","organization":"acme","repository":"example-apps","repository_id":2,"sha":"d641d5068b61c7f58936db642e1b3152f60fca7f","short_sha":"d641d506","short_sha_7":"d641d50","url":"ssh://git@git.example.com/acme/example-apps.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        id: "3"
        row: '{"branch":"main","branchNormalized":"main","labels":"","organization":"acme","repository":"test-app","repository_id":3,"sha":"f96f3843041bd62a3d3f2ba37107674166b55ffc","short_sha":"f96f3843","short_sha_7":"f96f384","url":"ssh://git@git.example.com/acme/test-app.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: bitbucketServer takes a password':
  applications:
    case-api-main:
      annotations:
        id: "1296269"
        row: '{"branch":"main","branchNormalized":"main","labels":"","organization":"acme","repository":"api","repository_id":1296269,"sha":"6c0099a9fecbd455f4ee7cb752ca604aa5651014","short_sha":"6c0099a9","short_sha_7":"6c0099a","url":"ssh://git@git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps-trunk:
      annotations:
        id: "2"
        row: '{"branch":"trunk","branchNormalized":"trunk","labels":"","organization":"acme","repository":"example-apps","repository_id":2,"sha":"d641d5068b61c7f58936db642e1b3152f60fca7f","short_sha":"d641d506","short_sha_7":"d641d50","url":"ssh://git@git.example.com/acme/example-apps.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        id: "3"
        row: '{"branch":"main","branchNormalized":"main","labels":"","organization":"acme","repository":"test-app","repository_id":3,"sha":"f96f3843041bd62a3d3f2ba37107674166b55ffc","short_sha":"f96f3843","short_sha_7":"f96f384","url":"ssh://git@git.example.com/acme/test-app.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: each repository''s pull requests':
  applications:
    case-api-7:
      annotations:
        row: '{"author":"dev","branch":"main","branchNormalized":"main","branch_slug":"change-7","head_sha":"cc893a0ff3def90d93e2c0bef8847d94b894e5b1","head_short_sha":"cc893a0f","head_short_sha_7":"cc893a0","labels":"service,go","number":"7","organization":"acme/platform","repository":"api","repository_id":1296269,"sha":"6c0099a9fecbd455f4ee7cb752ca604aa5651014","short_sha":"6c0099a9","short_sha_7":"6c0099a","target_branch":"main","target_branch_slug":"main","title":"Change
          7","url":"ssh://git@git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-api-1000000:
      annotations:
        row: '{"author":"dev","branch":"main","branchNormalized":"main","branch_slug":"fix-uber-long-branch-name-that-goes-on-and-on","head_sha":"1d88123d32180a93c67e6f2aecbf2cd6dce5797e","head_short_sha":"1d88123d","head_short_sha_7":"1d88123","labels":"service,go","number":"1000000","organization":"acme/platform","repository":"api","repository_id":1296269,"sha":"6c0099a9fecbd455f4ee7cb752ca604aa5651014","short_sha":"6c0099a9","short_sha_7":"6c0099a","target_branch":"release/1.0","target_branch_slug":"release-1-0","title":"Say
          \"hi\"\\\nto {{.author}} \u0026 {{author}}","url":"ssh://git@git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-7:
      annotations:
        row: '{"author":"dev","branch":"main","branchNormalized":"main","branch_slug":"change-7","head_sha":"cc893a0ff3def90d93e2c0bef8847d94b894e5b1","head_short_sha":"cc893a0f","head_short_sha_7":"cc893a0","labels":"web","number":"7","organization":"acme/platform/web","repository":"test-app","repository_id":3,"sha":"f96f3843041bd62a3d3f2ba37107674166b55ffc","short_sha":"f96f3843","short_sha_7":"f96f384","target_branch":"main","target_branch_slug":"main","title":"Change
          7","url":"ssh://git@git.example.com/acme/test-app.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-1000000:
      annotations:
        row: '{"author":"dev","branch":"main","branchNormalized":"main","branch_slug":"fix-uber-long-branch-name-that-goes-on-and-on","head_sha":"1d88123d32180a93c67e6f2aecbf2cd6dce5797e","head_short_sha":"1d88123d","head_short_sha_7":"1d88123","labels":"web","number":"1000000","organization":"acme/platform/web","repository":"test-app","repository_id":3,"sha":"f96f3843041bd62a3d3f2ba37107674166b55ffc","short_sha":"f96f3843","short_sha_7":"f96f384","target_branch":"release/1.0","target_branch_slug":"release-1-0","title":"Say
          \"hi\"\\\nto {{.author}} \u0026 {{author}}","url":"ssh://git@git.example.com/acme/test-app.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: gitea filters by path':
  applications:
    case-api-main:
      annotations:
        id: "1296269"
        row: '{"branch":"main","branchNormalized":"main","labels":"service,go","organization":"acme","repository":"api","repository_id":1296269,"sha":"6c0099a9fecbd455f4ee7cb752ca604aa5651014","short_sha":"6c0099a9","short_sha_7":"6c0099a","url":"ssh://git@git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        id: "3"
        row: '{"branch":"main","branchNormalized":"main","labels":"web","organization":"acme","repository":"test-app","repository_id":3,"sha":"f96f3843041bd62a3d3f2ba37107674166b55ffc","short_sha":"f96f3843","short_sha_7":"f96f384","url":"ssh://git@git.example.com/acme/test-app.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: gitea gives all branches to a legacy template':
  applications:
    case-api-feature-big-one:
      annotations:
        row: acme https://git.example.com/acme/api feature/Big_One 79b414b11ebad42025b5cc259dbf40a183278cfd
          79b414b1 79b414b service,go api!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-api-main:
      annotations:
        row: acme https://git.example.com/acme/api main 6c0099a9fecbd455f4ee7cb752ca604aa5651014
          6c0099a9 6c0099a service,go api!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps-trunk:
      annotations:
        row: acme https://git.example.com/acme/example-apps trunk d641d5068b61c7f58936db642e1b3152f60fca7f
          d641d506 d641d50  example-apps!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        row: acme https://git.example.com/acme/test-app main f96f3843041bd62a3d3f2ba37107674166b55ffc
          f96f3843 f96f384 web test-app!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: gitea gives default branches':
  applications:
    case-api-main:
      annotations:
        id: "1296269"
        row: '{"branch":"main","branchNormalized":"main","labels":"service,go","organization":"acme","repository":"api","repository_id":1296269,"sha":"6c0099a9fecbd455f4ee7cb752ca604aa5651014","short_sha":"6c0099a9","short_sha_7":"6c0099a","url":"ssh://git@git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps-trunk:
      annotations:
        id: "2"
        row: '{"branch":"trunk","branchNormalized":"trunk","labels":"","organization":"acme","repository":"example-apps","repository_id":2,"sha":"d641d5068b61c7f58936db642e1b3152f60fca7f","short_sha":"d641d506","short_sha_7":"d641d50","url":"ssh://git@git.example.com/acme/example-apps.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        id: "3"
        row: '{"branch":"main","branchNormalized":"main","labels":"web","organization":"acme","repository":"test-app","repository_id":3,"sha":"f96f3843041bd62a3d3f2ba37107674166b55ffc","short_sha":"f96f3843","short_sha_7":"f96f384","url":"ssh://git@git.example.com/acme/test-app.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: github filters by path':
  applications:
    case-api-main:
      annotations:
        id: "1296269"
        row: '{"branch":"main","branchNormalized":"main","labels":"service,go","organization":"acme","repository":"api","repository_id":1296269,"sha":"6c0099a9fecbd455f4ee7cb752ca604aa5651014","short_sha":"6c0099a9","short_sha_7":"6c0099a","url":"ssh://git@git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        id: "3"
        row: '{"branch":"main","branchNormalized":"main","labels":"web","organization":"acme","repository":"test-app","repository_id":3,"sha":"f96f3843041bd62a3d3f2ba37107674166b55ffc","short_sha":"f96f3843","short_sha_7":"f96f384","url":"ssh://git@git.example.com/acme/test-app.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: github gives all branches to a legacy template':
  applications:
    case-api-feature-big-one:
      annotations:
        row: acme https://git.example.com/acme/api.git feature/Big_One 79b414b11ebad42025b5cc259dbf40a183278cfd
          79b414b1 79b414b service,go api!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-api-main:
      annotations:
        row: acme https://git.example.com/acme/api.git main 6c0099a9fecbd455f4ee7cb752ca604aa5651014
          6c0099a9 6c0099a service,go api!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps-trunk:
      annotations:
        row: acme https://git.example.com/acme/example-apps.git trunk d641d5068b61c7f58936db642e1b3152f60fca7f
          d641d506 d641d50  example-apps!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        row: acme https://git.example.com/acme/test-app.git main f96f3843041bd62a3d3f2ba37107674166b55ffc
          f96f3843 f96f384 web test-app!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: github gives default branches':
  applications:
    case-api-main:
      annotations:
        id: "1296269"
        row: '{"branch":"main","branchNormalized":"main","labels":"service,go","organization":"acme","repository":"api","repository_id":1296269,"sha":"6c0099a9fecbd455f4ee7cb752ca604aa5651014","short_sha":"6c0099a9","short_sha_7":"6c0099a","url":"ssh://git@git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps-trunk:
      annotations:
        id: "2"
        row: '{"branch":"trunk","branchNormalized":"trunk","labels":"","organization":"acme","repository":"example-apps","repository_id":2,"sha":"d641d5068b61c7f58936db642e1b3152f60fca7f","short_sha":"d641d506","short_sha_7":"d641d50","url":"ssh://git@git.example.com/acme/example-apps.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        id: "3"
        row: '{"branch":"main","branchNormalized":"main","labels":"web","organization":"acme","repository":"test-app","repository_id":3,"sha":"f96f3843041bd62a3d3f2ba37107674166b55ffc","short_sha":"f96f3843","short_sha_7":"f96f384","url":"ssh://git@git.example.com/acme/test-app.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: gitlab filters by path':
  applications:
    case-api-main:
      annotations:
        id: "1296269"
        row: '{"branch":"main","branchNormalized":"main","labels":"service,go","organization":"acme/platform","repository":"api","repository_id":1296269,"sha":"6c0099a9fecbd455f4ee7cb752ca604aa5651014","short_sha":"6c0099a9","short_sha_7":"6c0099a","url":"ssh://git@git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        id: "3"
        row: '{"branch":"main","branchNormalized":"main","labels":"web","organization":"acme/platform/web","repository":"test-app","repository_id":3,"sha":"f96f3843041bd62a3d3f2ba37107674166b55ffc","short_sha":"f96f3843","short_sha_7":"f96f384","url":"ssh://git@git.example.com/acme/test-app.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: gitlab gives all branches to a legacy template':
  applications:
    case-api-feature-big-one:
      annotations:
        row: acme/platform https://git.example.com/acme/api.git feature/Big_One 79b414b11ebad42025b5cc259dbf40a183278cfd
          79b414b1 79b414b service,go api!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-api-main:
      annotations:
        row: acme/platform https://git.example.com/acme/api.git main 6c0099a9fecbd455f4ee7cb752ca604aa5651014
          6c0099a9 6c0099a service,go api!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps-trunk:
      annotations:
        row: acme/platform https://git.example.com/acme/example-apps.git trunk d641d5068b61c7f58936db642e1b3152f60fca7f
          d641d506 d641d50  example-apps!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        row: acme/platform/web https://git.example.com/acme/test-app.git main f96f3843041bd62a3d3f2ba37107674166b55ffc
          f96f3843 f96f384 web test-app!
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: gitlab gives default branches':
  applications:
    case-api-main:
      annotations:
        id: "1296269"
        row: '{"branch":"main","branchNormalized":"main","labels":"service,go","organization":"acme/platform","repository":"api","repository_id":1296269,"sha":"6c0099a9fecbd455f4ee7cb752ca604aa5651014","short_sha":"6c0099a9","short_sha_7":"6c0099a","url":"ssh://git@git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps-trunk:
      annotations:
        id: "2"
        row: '{"branch":"trunk","branchNormalized":"trunk","labels":"","organization":"acme/platform","repository":"example-apps","repository_id":2,"sha":"d641d5068b61c7f58936db642e1b3152f60fca7f","short_sha":"d641d506","short_sha_7":"d641d50","url":"ssh://git@git.example.com/acme/example-apps.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-test-app-main:
      annotations:
        id: "3"
        row: '{"branch":"main","branchNormalized":"main","labels":"web","organization":"acme/platform/web","repository":"test-app","repository_id":3,"sha":"f96f3843041bd62a3d3f2ba37107674166b55ffc","short_sha":"f96f3843","short_sha_7":"f96f384","url":"ssh://git@git.example.com/acme/test-app.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: gitlab gives only archived projects when asked to include them':
  applications:
    case-example-apps-trunk:
      annotations:
        id: "2"
        row: '{"branch":"trunk","branchNormalized":"trunk","labels":"","organization":"acme/platform","repository":"example-apps","repository_id":2,"sha":"d641d5068b61c7f58936db642e1b3152f60fca7f","short_sha":"d641d506","short_sha_7":"d641d50","url":"ssh://git@git.example.com/acme/example-apps.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: gitlab leaves out subgroups':
  applications:
    case-api-main:
      annotations:
        id: "1296269"
        row: '{"branch":"main","branchNormalized":"main","labels":"service,go","organization":"acme/platform","repository":"api","repository_id":1296269,"sha":"6c0099a9fecbd455f4ee7cb752ca604aa5651014","short_sha":"6c0099a9","short_sha_7":"6c0099a","url":"ssh://git@git.example.com/acme/api.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-example-apps-trunk:
      annotations:
        id: "2"
        row: '{"branch":"trunk","branchNormalized":"trunk","labels":"","organization":"acme/platform","repository":"example-apps","repository_id":2,"sha":"d641d5068b61c7f58936db642e1b3152f60fca7f","short_sha":"d641d506","short_sha_7":"d641d50","url":"ssh://git@git.example.com/acme/example-apps.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: gitlab selects by topic':
  applications:
    case-test-app-main:
      annotations:
        id: "3"
        row: '{"branch":"main","branchNormalized":"main","labels":"web","organization":"acme/platform/web","repository":"test-app","repository_id":3,"sha":"f96f3843041bd62a3d3f2ba37107674166b55ffc","short_sha":"f96f3843","short_sha_7":"f96f384","url":"ssh://git@git.example.com/acme/test-app.git"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'scm-provider: no provider is an error':
  applications: {}
  failed: true
'templates: a character that is cut in two':
  applications:
    case-a:
      annotations:
        cut: ��
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'templates: a destination is one known cluster':
  applications:
    case-by-name:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          name: Dev_One
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-by-server:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://prod.test/
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
    case-local:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          name: in-cluster
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: true
'templates: a generator''s template wins':
  applications:
    case-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      labels:
        base: base
        blank: base
        own: a
      spec:
        destination:
          namespace: own
          server: https://kubernetes.default.svc
        project: default
        source:
          helm:
            releaseName: base
            valueFiles:
            - own.yaml
            valuesObject:
              own: 1
          path: app
          repoURL: https://git.example.com/apps.git
        syncPolicy:
          automated:
            prune: true
            selfHeal: true
    case-b:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      labels:
        base: base
        blank: base
        own: base
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          helm:
            releaseName: base
            valueFiles:
            - base.yaml
            valuesObject:
              base: 1
          path: app
          repoURL: https://git.example.com/apps.git
        syncPolicy:
          automated:
            prune: true
            selfHeal: true
  failed: false
'templates: a legacy patch':
  applications:
    case:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          namespace: a
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'templates: a missing key can be an error':
  applications: {}
  failed: true
'templates: a name that the API server refuses':
  applications:
    case-lower:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: true
'templates: a patch is read without regard to case':
  applications:
    case-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
          targetRevision: v1
  failed: false
'templates: a patch of the wrong type':
  applications: {}
  failed: true
'templates: a patch orders finalizers as Kubernetes does':
  applications:
    case-a:
      finalizers:
      - e.com/new
      - e.com/a
      - e.com/b
      - e.com/c
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'templates: a patch replaces lists and deletes with null':
  applications:
    patched-a:
      finalizers:
      - example.com/extra
      - resources-finalizer.argocd.argoproj.io
      labels:
        added: a
        kept: x
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          helm:
            valueFiles:
            - c
            valuesObject:
              list:
              - {}
              whole: 1
          path: app
          repoURL: https://git.example.com/apps.git
        syncPolicy:
          automated:
            prune: true
  failed: false
'templates: a patch that is not YAML':
  applications: {}
  failed: true
'templates: a patch with directives':
  applications:
    case-a:
      finalizers:
      - e.com/b
      labels:
        new: x
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'templates: a project must exist':
  applications:
    case-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: team
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: true
'templates: a row with no parameters is not rendered':
  applications:
    case:
      annotations:
        x: '{{.name}}'
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'templates: a template that does not parse':
  applications: {}
  failed: true
'templates: a template that does not parse is harmless without rows':
  applications: {}
  failed: false
'templates: an Application needs a name':
  applications:
    b:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: true
'templates: an empty patch':
  applications:
    case-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'templates: duplicate names are left out':
  applications:
    case-b:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: true
'templates: fields are filled in the order of Argo CD''s structs':
  applications:
    case:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          namespace: source
          server: https://kubernetes.default.svc
        project: default
        source:
          path: name
          repoURL: https://git.example.com/apps.git
  failed: false
'templates: functions of every family':
  applications:
    case-a:
      annotations:
        argo: |-
          feature a-b a:
          - 1
          b: false
        heavy: Rud1 02:00 CEST
        sprig: true <xx> 86f7e4 0.3
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'templates: legacy braces must close':
  applications: {}
  failed: true
'templates: legacy braces that span lines are text':
  applications:
    case:
      annotations:
        x: |-
          {{
          name}}
        z: a a {{{name}}}
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'templates: parameters stay data':
  applications:
    case-a:
      annotations:
        key-a: x
        text: |-
          say "hi"
          {{.name}} <é>
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'templates: preserved resources need no finalizer':
  applications:
    case-a:
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'templates: several sources':
  applications:
    case-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        ignoreDifferences:
        - jsonPointers:
          - /spec/replicas
          kind: Deployment
        info:
        - name: blank
          value: ""
        project: default
        sources:
        - chart: a
          ref: values
          repoURL: https://charts.test
        - kustomize:
            patches:
            - options:
                allowNameChange: false
              patch: p
              target:
                kind: Pod
            replicas:
            - count: a
              name: web
            - count: 2
              name: api
          repoURL: https://git.test
  failed: false
'templates: the environment is out of reach':
  applications: {}
  failed: true
'templates: the template''s finalizers replace the default':
  applications:
    case-a:
      finalizers:
      - example.com/a
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'templates: valuesObject is filled throughout':
  applications:
    case-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          helm:
            valuesObject:
              a:
                list:
                - a
                - 1.5
                - true
                - null
                - {}
              big: 9007199254740992
              blank: ""
              html: <&>
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'templates: what is empty is dropped':
  applications:
    case-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        source:
          path: app
          repoURL: https://git.example.com/apps.git
  failed: false
'templates: what only looks empty is kept':
  applications:
    case-a:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      spec:
        destination:
          server: https://kubernetes.default.svc
        project: default
        revisionHistoryLimit: 0
        source:
          directory:
            include: '*.yaml'
          helm:
            valuesObject: {}
          path: app
          plugin:
            parameters:
            - name: ""
              string: ""
            - map: {}
              name: m
            - array: []
              name: l
          repoURL: https://git.example.com/apps.git
        syncPolicy:
          automated: {}
          retry:
            backoff:
              factor: 0
  failed: false
