kind: transform
match:
  kinds: [Application]
config:
  mirrors:
    docker.io: registry.example.com/docker
    ghcr.io: registry.example.com/github
