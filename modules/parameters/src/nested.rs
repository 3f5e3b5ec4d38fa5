//! A matrix or merge within another. The CRD has no schema for it, so the API server leaves it as it
//! is written, and Argo CD decodes it by Go's rules: keys in any case, and null as empty text.

use strew_sdk::Value;

/// The fields of all generators.
const FIELDS: &str = "accessTokenRef allBranches api appPasswordRef appSecretName awsCodeCommit \
    azureDevOps basicAuth bearerToken bitbucket bitbucketServer branchMatch \
    caRef cloneProtocol clusterDecisionResource clusters configMapName \
    configMapRef continueOnRepoNotFoundError directories elements elementsYaml \
    exclude excludeArchivedRepos files filters flatList generators git gitea \
    github gitlab group includeArchivedRepos includeSharedProjects \
    includeSubgroups input insecure key labelMatch labelSelector labels list \
    matchExpressions matchLabels matrix merge mergeKeys name operator \
    organization owner parameters passwordRef path pathParamPrefix \
    pathsDoNotExist pathsExist plugin project pullRequest pullRequestState \
    region repo repoURL repositoryMatch requeueAfterSeconds revision role \
    scmProvider secretName selector tagFilters targetBranchMatch teamProject \
    template titleMatch tokenRef topic user username value values";

/// Rewrites a nested generator's spec as it would be written anywhere else.
pub fn normalize(spec: &mut Value) {
    normalize_field("", spec, &Vec::from_iter(FIELDS.split(' ')));
}

fn normalize_field(name: &str, value: &mut Value, fields: &[&str]) {
    match (name, value) {
        ("elements" | "parameters" | "template", _) => {}
        ("values" | "matchLabels", Value::Object(texts)) => {
            texts.values_mut().filter(|text| text.is_null()).for_each(|text| *text = "".into());
        }
        (_, Value::Object(object)) => {
            go_json::spell_as_fields(object, fields);
            // This one field is spelt in two ways.
            if name == "pullRequest" {
                go_json::spell_as_fields(object, &["azuredevops"]);
            }
            object.iter_mut().for_each(|(name, value)| normalize_field(name, value, fields));
        }
        (_, Value::Array(items)) => {
            items.iter_mut().for_each(|item| normalize_field(name, item, fields));
        }
        _ => {}
    }
}
