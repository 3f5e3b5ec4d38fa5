apiVersion: v1
kind: ServiceAccount
metadata:
  name: strew-shadow
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: strew-shadow
spec:
  template:
    spec:
      serviceAccountName: strew-shadow
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: strew
          image: strew
          command: [tini, --, strew]
          env:
            - {name: STREW_SHADOW, value: "true"}
            - {name: STREW_CACHE_DIR, value: /tmp/strew}
          ports:
            - {name: metrics, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /readyz, port: 8081}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: strew-shadow
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: strew-shadow}
  policyTypes: [Ingress]
  ingress:
    - ports: [port: metrics]
