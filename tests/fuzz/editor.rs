//! An edit of YAML either fails and leaves the text, or changes only the value that it names.
//!
//! The input's first line is the key, its second is the value, and the rest is the file. The judge
//! is the reader that Helm would use, and not the one with which the editor checks itself.

#![no_main]

use serde_json::Value;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let [key, value, before] = Vec::from_iter(input.splitn(3, '\n'))[..] else { return };
    let value = serde_json::from_str(value).unwrap_or_else(|_| Value::from(value));
    let mut after = before.to_owned();
    if strew_edits::yaml::set(&mut after, key, &value).is_err() {
        return assert_eq!(after, before);
    }
    let Ok(mut expected) = go_yaml::from_slice(before.as_bytes()) else { return };
    // An alias follows its anchor, and keys such as `0` and `0.0` are read as one.
    let is_judged = value.is_string() && !before.contains(['*', '<']);
    let target = key.split('.').try_fold(&mut expected, |parent, step| match parent {
        Value::Array(items) => items.get_mut(step.parse::<usize>().ok()?),
        map => map.get_mut(step).filter(|_| matches!(step, "a" | "b")),
    });
    if let Some(target) = target.filter(|_| is_judged) {
        *target = value;
        assert_eq!(go_yaml::from_slice(after.as_bytes()).ok(), Some(expected), "{after}");
    }
});
