/// Whether `name` is an RFC 1123 subdomain, as the names of most objects must be.
pub fn is_subdomain(name: &str) -> bool {
    let edge = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    name.len() <= 253 && name.split('.').all(|label| is_word(label, edge, b"-"))
}

/// Whether `key` is a qualified name: `[subdomain/]name`.
pub fn is_label_key(key: &str) -> bool {
    let name = match key.split_once('/') {
        Some((prefix, name)) if is_subdomain(prefix) => name,
        Some(_) => return false,
        None => key,
    };
    !name.is_empty() && is_label_value(name)
}

pub fn is_label_value(value: &str) -> bool {
    value.is_empty()
        || (value.len() <= 63 && is_word(value, |byte| byte.is_ascii_alphanumeric(), b"-_."))
}

fn is_word(text: &str, edge: impl Fn(u8) -> bool, inner: &[u8]) -> bool {
    text.bytes().next().is_some_and(&edge)
        && text.bytes().next_back().is_some_and(&edge)
        && text.bytes().all(|byte| edge(byte) || inner.contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subdomains_are_lower_case_and_end_in_letters_or_digits() {
        assert!(is_subdomain("a-1.b") && is_subdomain(&"a".repeat(253)));
        for name in ["", "A", "a_b", "-a", "a-", "a..b", "a.-b", "{{name}}", &"a".repeat(254)] {
            assert!(!is_subdomain(name), "{name}");
        }
    }

    #[test]
    fn keys_take_one_prefix_and_63_characters() {
        assert!(is_label_key("example.com/A_b.c") && is_label_key(&"a".repeat(63)));
        for key in ["", "/a", "a/", "a/b/c", "A/b", "path[0]", &"a".repeat(64)] {
            assert!(!is_label_key(key), "{key}");
        }
    }
}
