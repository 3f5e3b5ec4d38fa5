use go_yaml::Node;
use strew_sdk::step::workspace;
use strew_sdk::{Error, Result, ResultExt, Value};

pub fn read(path: &str) -> Result<Node> {
    Node::parse(&workspace::read_text(path)?).map_err(Error::invalid).context(path)
}

/// Replaces a scalar and the rest of its line, as Kargo does, and gives what it wrote.
pub fn set(text: &mut String, key: &str, value: &Value) -> Result<String> {
    let (root, path) = (Node::parse(text).map_err(Error::invalid)?, super::split_key(key)?);
    let node = find(&root, &path).ok_or("key path not found")?;
    let position =
        node.text().and(node.position).ok_or("key path does not address a scalar node")?;
    let written = match value {
        Value::String(text) if looks_typed(text) => go_strconv::quote(text),
        _ => go_expr::Value::from(value.clone()).to_string(),
    };
    let rewrite = |(index, line): (usize, &str)| {
        if index + 1 != position.line {
            return format!("{line}\n");
        }
        let kept: String = line.chars().take(position.column - 1).collect();
        format!("{} {written}\n", kept.strip_suffix(' ').unwrap_or(&kept))
    };
    let edited: String = text.lines().enumerate().map(rewrite).collect();
    // Kargo would commit the wreck of a scalar that shares its line or spans several.
    let result =
        Node::parse(&edited).map_err(Error::invalid).context("the file would no longer be YAML")?;
    if node.written().contains('\n')
        && find(&result, &path).is_none_or(|new| new.written() != written)
    {
        return Err("the old value spans several lines".into());
    }
    *text = edited;
    Ok(written)
}

fn find<'a>(root: &'a Node, path: &[String]) -> Option<&'a Node> {
    path.iter().try_fold(root, |node, step| node.get(step))
}

fn looks_typed(text: &str) -> bool {
    go_strconv::parse_float(text).is_ok()
        || go_strconv::parse_bool(text).is_ok()
        || serde_json::from_str::<Value>(text).is_ok()
}
