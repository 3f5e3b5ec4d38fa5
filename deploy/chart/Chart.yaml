apiVersion: v2
name: strew
description: One controller for fleets, extended with WebAssembly
type: application
version: 0.1.0
appVersion: 0.1.0
