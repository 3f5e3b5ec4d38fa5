//! No text makes a YAML reader panic, and what one has read is written so that it reads the same.

#![no_main]

use go_yaml::Node;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    go_yaml::documents(bytes).for_each(drop);
    if let Ok(value) = go_yaml::from_slice(bytes) {
        let written = go_yaml::to_string(&value);
        // As in Go, a key `<<` is written bare, and is then read as a merge.
        if !written.contains("<<") {
            let again = go_yaml::from_slice(written.as_bytes()).unwrap();
            assert!(again == value || go_yaml::to_string(&again) == written, "{written}");
        }
    }
    if let Ok(Ok(root)) = str::from_utf8(bytes).map(Node::parse) {
        drop(strew_edits::yaml::to_string(&root));
    }
});
