kind: step
grants:
  http: ["https://hooks.slack.com"]
