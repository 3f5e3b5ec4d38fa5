#!/bin/sh
# Stands in for Open Cluster Management in the tutorial. It registers three clusters, decides the
# Placement on them, and then reports on each new spec of a replica, as a cluster's agent would.
set -eu
kubectl apply -f - >/dev/null <<YAML
apiVersion: v1
kind: List
items:
  - &cluster {apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: canary, labels: {ring: canary}}, spec: {}}
  - {<<: *cluster, metadata: {name: east, labels: {ring: prod}}}
  - {<<: *cluster, metadata: {name: west, labels: {ring: prod}}}
  - {apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, metadata: {name: everywhere, namespace: policies}, spec: {}}
  - apiVersion: cluster.open-cluster-management.io/v1beta1
    kind: PlacementDecision
    metadata: {name: everywhere, namespace: policies, labels: {cluster.open-cluster-management.io/placement: everywhere}}
YAML
kubectl patch placementdecision everywhere -n policies --subresource=status --type=merge >/dev/null \
    --patch "$(jq -n '{status: {decisions: [{clusterName: ("canary", "east", "west"), reason: ""}]}}')"

while sleep 1; do
    kubectl get policies --all-namespaces -l policy.open-cluster-management.io/root-policy -o json |
        jq -c '.items[] | "generation-\(.metadata.generation)" as $event
            | select(.status.details[0].history[0].eventName != $event)
            | (if .spec | tostring | contains("\"bad\"") then "NonCompliant" else "Compliant" end) as $verdict
            | .status = {compliant: $verdict, details: [{
                templateMeta: {name: "pod-security"}, compliant: $verdict, history: [{eventName: $event}]}]}' |
        while read -r replica; do
            # A replica that has changed meanwhile is reported on next time.
            printf '%s\n' "$replica" | kubectl replace --subresource=status -f - >/dev/null || true
        done
done
