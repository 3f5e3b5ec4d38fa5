name: web
replicas: 1000000
ratio: 0.5
enabled: no
nothing: null
ports: [80, 443]
owner: {team: shop, tags: []}
path: overwritten
