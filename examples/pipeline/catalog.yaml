# What KubeRocketCI's other operators keep in the platform's namespace.
apiVersion: v2.edp.epam.com/v1
kind: GitServer
metadata: {name: git}
spec: {gitHost: git.example.com, gitProvider: gitlab, gitUser: git, httpsPort: 443, sshPort: 22, nameSshKeySecret: ssh}
---
apiVersion: v2.edp.epam.com/v1
kind: Codebase
metadata:
  name: gitops
  labels: {app.edp.epam.com/codebaseType: system, app.edp.epam.com/systemType: gitops}
spec:
  type: system
  gitServer: git
  gitUrlPath: /platform/gitops
  defaultBranch: main
  versioning: {type: default}
  lang: helm
  framework: gitops
  buildTool: helm
  strategy: create
  emptyProject: false
---
apiVersion: v2.edp.epam.com/v1
kind: Codebase
metadata: {name: cart}
spec:
  type: application
  gitServer: git
  gitUrlPath: /shop/cart
  defaultBranch: main
  versioning: {type: semver, startFrom: 0.1.0}
  lang: go
  framework: gin
  buildTool: go
  strategy: create
  emptyProject: false
---
apiVersion: v2.edp.epam.com/v1
kind: CodebaseImageStream
metadata:
  name: cart-main
  labels: {app.edp.epam.com/codebasebranch: cart-main}
spec: {codebase: cart, imageName: registry.example.com/shop/cart}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: krci-config}
data: {container_registry_host: registry.example.com, container_registry_space: shop}
