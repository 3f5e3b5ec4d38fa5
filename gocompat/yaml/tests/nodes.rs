use go_testkit::check_cases;
use go_yaml::Node;

#[test]
fn documents_are_rewritten_and_merged_as_kyaml_does_it() {
    check_cases(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/nodes.jsonl"), |request| {
        let parse = |yaml: &go_testkit::Json| Node::parse(yaml.as_str().unwrap()).unwrap();
        let mut documents = request["documents"].as_array().unwrap().iter().map(parse);
        let mut merged = documents.next().unwrap();
        documents.try_for_each(|patch| merged.merge(&patch)).map_err(|_| "refused")?;
        Ok(merged.to_string().into())
    });
}
