resources:
- ../../base
nameSuffix: -uat
