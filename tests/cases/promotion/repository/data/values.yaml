# Values.
replicas: 1 # at least one
image:
  repository: nginx
  tag: "1.9"

hosts:
  - a.example.com
  - b.example.com
notes:
  a.b: false
