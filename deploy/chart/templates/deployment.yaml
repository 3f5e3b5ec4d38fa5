apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "strew.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "strew.labels" . | nindent 6 }}
  template:
    metadata:
      {{- /* The selector's labels win, or the pods would not be the Deployment's. */}}
      labels: {{ merge (include "strew.labels" . | fromYaml) .Values.podLabels | toJson }}
      {{- with .Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: {{ .Release.Name }}
      {{- range list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
      {{- if get $.Values . }}
      {{ . }}: {{ get $.Values . | toJson }}
      {{- end }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: strew
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          command: [tini, --, strew]
          args:
            - run
            - {{ .Values.api }}
            {{- if eq .Values.api "applicationset" }}
            - --enable-leader-election
            {{- else if eq .Values.api "promotion" }}
            - --leader-election-id={{ .Release.Name }}
            - --metrics-bind-address=:8080
            - --health-probe-bind-address=:8081
            - --standalone={{ .Values.admission.enabled }}
            {{- with .Values.receivers.baseUrl }}
            - --receivers-bind-address=:8082
            - {{ printf "--external-webhook-server-base-url=%s" . | quote }}
            {{- end }}
            {{- else }}
            - --leader-elect
            - --metrics-bind-address=:8080
            - --enable-webhooks={{ .Values.admission.enabled }}
            {{- end }}
            {{- if eq .Values.api "pipeline" }}
            - --metrics-secure=false
            {{- end }}
            {{- if .Values.modules }}
            - --modules-dir=/modules
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - {name: STREW_CACHE_DIR, value: /tmp/strew}
            {{- with .Values.otlpEndpoint }}
            - {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: {{ quote . }}}
            {{- end }}
            {{- if and .Values.shard (ne .Values.api "promotion") }}
            - {name: STREW_SHARD, value: {{ quote .Values.shard }}}
            {{- else if and .Values.shard (ne .Values.shard "default") }}
            - {name: SHARD_NAME, value: {{ quote .Values.shard }}}
            {{- end }}
            {{- if eq .Values.api "promotion" }}
            - {name: KARGO_NAMESPACE, value: {{ quote .Release.Namespace }}}
            - {name: SHARED_RESOURCES_NAMESPACE, value: {{ quote .Values.sharedResourcesNamespace }}}
            - {name: SYSTEM_RESOURCES_NAMESPACE, value: {{ quote .Values.systemResourcesNamespace }}}
            - {name: ROLLOUTS_INTEGRATION_ENABLED, value: "true"}
            {{- end }}
            {{- if eq .Values.api "pipeline" }}
            - {name: TENANCY_ENGINE, value: {{ quote .Values.tenancyEngine }}}
            {{- end }}
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: probes, containerPort: 8081}
            {{- if eq .Values.api "applicationset" }}
            - {name: webhook, containerPort: 7000}
            {{- else if .Values.admission.enabled }}
            - {name: admission, containerPort: 9443}
            {{- end }}
            {{- if .Values.receivers.baseUrl }}
            - {name: receivers, containerPort: 8082}
            {{- end }}
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.admission.enabled }}
            - {name: certificate, mountPath: /tmp/k8s-webhook-server/serving-certs, readOnly: true}
            {{- end }}
            {{- range $name, $_ := .Values.modules }}
            - {name: module-{{ $name }}, mountPath: /modules/{{ $name }}, readOnly: true}
            {{- end }}
            {{- range .Values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- if .Values.admission.enabled }}
        - name: certificate
          secret: {secretName: {{ include "strew.certificateSecret" . }}}
        {{- end }}
        {{- range $name, $source := .Values.modules }}
        - name: module-{{ $name }}
          {{- toYaml $source | nindent 10 }}
        {{- end }}
        {{- range .Values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
