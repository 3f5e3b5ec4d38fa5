apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
        - {name: web, image: public.ecr.aws/nginx/nginx}
        - {name: helper, image: "busybox:1"}
