name: web-prod
