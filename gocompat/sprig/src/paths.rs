//! Slash-separated paths. The `os` variants are the same, as on Linux.

use go_template::{Function, Str};

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "base" | "osBase" => Function::new(|path: Str| Str::from(base(&path))),
        "dir" | "osDir" => Function::new(|path: Str| clean(split(&path).0)),
        "clean" | "osClean" => Function::new(|path: Str| clean(&path)),
        "ext" | "osExt" => Function::new(|path: Str| Str::from(extension(&path))),
        "isAbs" | "osIsAbs" => Function::new(|path: Str| path.starts_with(b"/")),
        _ => return None,
    })
}

/// Cuts after the last slash.
fn split(path: &[u8]) -> (&[u8], &[u8]) {
    path.split_at(path.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1))
}

fn segments(path: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    path.split(|&byte| byte == b'/').filter(|segment| !segment.is_empty())
}

fn base(path: &[u8]) -> &[u8] {
    segments(path).next_back().unwrap_or(if path.is_empty() { b"." } else { b"/" })
}

fn extension(path: &[u8]) -> &[u8] {
    let (_, file) = split(path);
    &file[file.iter().rposition(|&byte| byte == b'.').unwrap_or(file.len())..]
}

fn clean(path: &[u8]) -> Vec<u8> {
    let rooted = path.starts_with(b"/");
    let mut kept: Vec<&[u8]> = Vec::new();
    for segment in segments(path) {
        match segment {
            b"." => {}
            b".." if rooted || kept.last().is_some_and(|last| last != b"..") => drop(kept.pop()),
            _ => kept.push(segment),
        }
    }
    match (rooted, kept.join(&b'/')) {
        (true, relative) => [b"/", &*relative].concat(),
        (false, relative) if relative.is_empty() => b".".into(),
        (false, relative) => relative,
    }
}
