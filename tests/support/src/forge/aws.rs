use serde_json::{Value, json};

use super::{Asked, Reply, World};

pub const OWN_KEY: &str = "AKIDOWN";
const ROLES_KEY: &str = "ASIAROLE";

pub fn answer(world: &World, asked: &Asked) -> Option<Reply> {
    let key = asked.header("authorization").strip_prefix("AWS4-HMAC-SHA256 Credential=")?;
    let account = if key.starts_with(ROLES_KEY) { "222222222222" } else { "111111111111" };
    if asked.body.contains("Action=AssumeRole") {
        return Some(Reply::text(
            200,
            &format!(
                "<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>{ROLES_KEY}</AccessKeyId>\
             <SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>\
             <Expiration>2100-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>"
            ),
        ));
    }
    let input = asked.json();
    let text = |field: &str| input[field].as_str().unwrap_or_default();
    let listing = |field: &str, token: &str, items: &mut dyn Iterator<Item = Value>| {
        let page = world.slice(items, text(token).parse().unwrap_or(0), 1000);
        Reply::ok(json!({field: page.items, token: page.next.map(|next| next.to_string())}))
    };
    let repo = world.repository(text("repositoryName"));
    Some(match asked.header("x-amz-target").split_once('.')?.1 {
        "ListRepositories" => listing(
            "repositories",
            "nextToken",
            &mut world.repositories.iter().map(|repo| json!({"repositoryName": repo.name})),
        ),
        // Each topic is a tag whose value is "yes".
        "GetResources" => {
            let filters = input["TagFilters"].as_array()?;
            let tagged = world.repositories.iter().filter(|repo| {
                filters.iter().all(|filter| {
                    let values = filter["Values"].as_array().filter(|values| !values.is_empty());
                    repo.topics.iter().any(|topic| filter["Key"] == *topic)
                        && values.is_none_or(|values| values.contains(&json!("yes")))
                })
            });
            let mut resources = tagged.map(|repo| json!({"ResourceARN": format!("arn:aws:codecommit:eu-west-1:{account}:{}", repo.name)}));
            listing("ResourceTagMappingList", "PaginationToken", &mut resources)
        }
        "GetRepository" => Reply::ok(json!({"repositoryMetadata": {
            "accountId": account, "repositoryId": repo?.uuid(), "repositoryName": repo?.name,
            "defaultBranch": repo?.default_branch(), "cloneUrlSsh": repo?.ssh_url(),
            "cloneUrlHttp": format!("https://git-codecommit.eu-west-1.amazonaws.com/v1/repos/{}", repo?.name),
        }})),
        "ListBranches" => {
            listing("branches", "nextToken", &mut repo?.branches.iter().map(|name| json!(name)))
        }
        "GetFolder" => {
            let folder = format!("{}/", text("folderPath").trim_end_matches('/'));
            let files = repo?.files_at(text("commitSpecifier")).iter();
            let (mut within, mut below) = (Vec::new(), Vec::new());
            for rest in files.filter_map(|file| file.strip_prefix(&folder[1..])) {
                match rest.split_once('/') {
                    Some((name, _)) => below.push(json!({"relativePath": name})),
                    None => within.push(json!({"relativePath": rest})),
                }
            }
            if within.is_empty() && below.is_empty() {
                return Some(Reply::json(400, json!({"__type": "FolderDoesNotExistException"})));
            }
            Reply::ok(json!({"files": within, "subFolders": below}))
        }
        _ => return None,
    })
}
