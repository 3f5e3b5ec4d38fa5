#!/bin/sh
# Kustomize runs this in Helm's place. It puts a kustomization's own words on Helm's command line,
# where one such as --post-renderer would run a program, so only Kustomize's own flags pass.
for argument; do
    case $argument in
    -c | -f | --api-versions | --debug | --devel | --generate-name | --include-crds) ;;
    --kube-version | --name-template | --namespace | --no-hooks | --repo | --short) ;;
    --skip-tests | --untar | --untardir | --version) ;;
    -*)
        echo "a kustomization may not give Helm the flag ${argument%%=*}" >&2
        exit 1
        ;;
    esac
done
# A kustomization chooses this folder, and Helm would load plugins from it.
unset HELM_DATA_HOME
exec "$STREW_HELM" "$@"
