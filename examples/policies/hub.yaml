# What Open Cluster Management's other controllers keep on the hub.
apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata: {name: dev-1, labels: {environment: development}}
---
apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata: {name: prod-1, labels: {environment: production}}
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: PlacementDecision
metadata:
  name: everywhere-decision-1
  namespace: policies
  labels: {cluster.open-cluster-management.io/placement: everywhere}
status:
  decisions: [clusterName: dev-1, clusterName: prod-1]
