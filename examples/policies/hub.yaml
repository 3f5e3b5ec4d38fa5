# What a hub knows of its clusters. `strew snapshot` prints this for a real one.
apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata: {name: dev-1, labels: {environment: development}}
---
apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata: {name: prod-1, labels: {environment: production}}
---
apiVersion: cluster.open-cluster-management.io/v1beta2
kind: ManagedClusterSetBinding
metadata: {name: global, namespace: policies}
spec: {clusterSet: global}
