# Install into the namespace of the controller that strew replaces, after scaling that to zero.

# applicationset, policy, pipeline or promotion.
api: applicationset

image:
  # One built from deploy/Dockerfile.
  repository: strew
  # The chart's appVersion, if empty.
  tag: ""

# Replicas elect a leader, and the others stand by.
replicas: 1

# The shard that this release serves, if the parents are split. One release must have `default`.
shard: ""

# Where traces go, by OTLP over HTTP, such as http://collector.monitoring:4318.
otlpEndpoint: ""

# More flags for `strew run`, such as --policy=create-update.
extraArgs: []

# More rules for strew's Role: get, list and watch on whatever custom modules are granted.
extraRules: []

# More rules for the ClusterRole that every API but applicationset has.
extraClusterRules: []

# Volumes that hold a module.wasm and module.yaml, by the module's name, such as
# `shards: {configMap: {name: shards-code}}`. Labelled ConfigMaps are loaded without this.
modules: {}

# Admission webhooks, for every API but applicationset. With them, promotion runs without Kargo.
admission:
  enabled: false
  # A TLS Secret for RELEASE.NAMESPACE.svc, and its CA as PEM. If empty, cert-manager issues one.
  secretName: ""
  caBundle: ""

monitoring:
  # A ServiceMonitor and alerts, with the labels that your Prometheus selects.
  prometheus: false
  labels: {}
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard: false

# For pipeline: with "capsule", Stages' namespaces belong to the Tenant edp-workload-NAMESPACE.
tenancyEngine: none
capsuleTenant:
  create: true
  # More of the Tenant's spec, such as quotas.
  spec: {}

# For promotion: the namespaces, which must exist, of shared credentials and of ClusterConfig's Secrets.
sharedResourcesNamespace: ""
systemResourcesNamespace: ""

# For standalone promotion: the URL at which git servers and registries reach the webhook receivers.
# The Service then has the port `receivers`, and an Ingress for the URL's host leads to it if enabled.
receivers:
  baseUrl: ""
  ingress:
    enabled: false
    className: ""
    annotations: {}
    tlsSecretName: ""

# Enough for about 10,000 Applications or 35,000 replicas, by docs/explanation/performance.md. There is no limit,
# since what is right depends on the fleet.
resources:
  requests: {cpu: 100m, memory: 256Mi}

# As in any chart. Each is put into the pod as it is.
imagePullSecrets: []
podLabels: {}
podAnnotations: {}
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []
priorityClassName: ""

serviceAccount:
  # Such as a cloud's workload identity.
  annotations: {}

# Admits traffic only to the ports that strew serves, and leaves its own requests alone.
networkPolicy:
  enabled: false
  # The peers that may scrape metrics. If there are none, any may.
  metricsFrom: []
