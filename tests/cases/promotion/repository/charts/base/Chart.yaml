apiVersion: v2
name: base
version: 0.1.0
