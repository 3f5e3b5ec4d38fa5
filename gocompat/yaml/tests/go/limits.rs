use go_yaml::{ErrorKind, MAX_DEPTH, from_slice, v3};

fn assert_refused(yaml: &str, problem: &str) {
    for error in [from_slice(yaml.as_bytes()).err(), v3::from_slice(yaml.as_bytes()).err()] {
        let error = error.expect("the document is past a limit");
        assert_eq!((error.kind(), error.problem()), (ErrorKind::Limit, problem));
    }
}

#[test]
fn nesting_up_to_the_limit_fits_a_modules_stack() {
    let round_trip = || {
        let yaml = "- ".repeat(MAX_DEPTH) + "a\n";
        assert_eq!(go_yaml::to_string(&from_slice(yaml.as_bytes()).unwrap()), yaml);
        assert_eq!(v3::to_string(&v3::from_slice(yaml.as_bytes()).unwrap(), 2), yaml);
        let mappings = "{a: ".repeat(MAX_DEPTH) + &"}".repeat(MAX_DEPTH);
        assert_eq!(v3::to_json(mappings.as_bytes()), Ok(from_slice(mappings.as_bytes()).unwrap()));
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(round_trip).unwrap().join().unwrap();
}

#[test]
fn deeper_nesting_is_refused() {
    for opening in ["[", "{a: ", "[a: ", "- ", "? "] {
        assert_refused(&opening.repeat(100_000), "exceeded max depth of 256");
    }
}

#[test]
fn aliases_and_merges_count_as_nesting() {
    let nested = |inner| format!("{}{inner}{}", "[".repeat(200), "]".repeat(200));
    assert_refused(
        &format!("- &a {}\n- {}", nested(""), nested("*a")),
        "exceeded max depth of 256",
    );
    let padding = format!("- [{}]\n- &0 {{}}\n", "x,".repeat(2000));
    let chain: String = (1..300).map(|n| format!("- &{n} {{<<: *{}}}\n", n - 1)).collect();
    assert_refused(&(padding + &chain), "exceeded max depth of 256");
}

#[test]
fn long_text_cannot_be_repeated_without_end() {
    let long = "x".repeat(1 << 17);
    let aliases = format!("[&a '{long}', {}]", "*a,".repeat(600));
    assert_refused(&aliases, "aliases repeat more than 64 MiB of text");
    let tags = format!("%TAG ! {long}\n--- [{}]", "!a b,".repeat(600));
    assert_refused(&tags, "tag prefixes repeat more than 64 MiB");
}

#[test]
fn v3_stops_listing_duplicate_keys() {
    let error = v3::from_slice("a: 1\n".repeat(10_000).as_bytes()).unwrap_err();
    assert!((64 << 10..128 << 10).contains(&error.problem().len()));
}

#[test]
fn unclosed_json_is_read_once() {
    assert_eq!(go_yaml::documents("{\"a\": [\n".repeat(100_000).as_bytes()).count(), 1);
}

#[test]
fn json_manifests_nest_up_to_a_named_limit() {
    let read = |depth| {
        let json = "{\"a\":".repeat(depth) + "1" + &"}".repeat(depth);
        go_yaml::documents(json.as_bytes()).find_map(Result::err).map(|error| error.to_string())
    };
    assert_eq!(read(127), None);
    assert_eq!(read(128).as_deref(), Some("json: exceeded max depth of 127"));
}
