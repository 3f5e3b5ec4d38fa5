# A gate that rollouts can name. It belongs in strew's own namespace.
apiVersion: v1
kind: ConfigMap
metadata:
  name: office-hours
  labels: {strew.dev/module: gate}
data:
  module.yaml: |
    builtin: window
    when: before
    config: {kind: allow, schedule: "0 9 * * 1-5", duration: 8h, timeZone: Europe/Berlin}
