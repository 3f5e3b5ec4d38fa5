use go_glob::Doublestar;
use strew_sdk::step::workspace::Kind;

/// The lines of a `.gitignore`. The last that matches a path, or a directory above it, decides.
pub struct Rules(Vec<Rule>);

struct Rule {
    glob: Doublestar,
    is_exception: bool,
    only_directories: bool,
}

impl Rules {
    pub fn parse(lines: &str) -> Self {
        let lines = lines
            .lines()
            .map(str::trim_end)
            .filter(|line| !line.is_empty() && !line.starts_with('#'));
        Self(lines.filter_map(Rule::parse).collect())
    }

    /// Git's own directory is always ignored.
    pub fn ignore(&self, path: &str, kind: Kind) -> bool {
        let applies = |rule: &&Rule| {
            let mut above = path.match_indices('/').map(|(end, _)| &path[..end]);
            above.any(|directory| rule.glob.matches(directory))
                || (rule.glob.matches(path) && (kind == Kind::Directory || !rule.only_directories))
        };
        path.split('/').any(|name| name == ".git")
            || self.0.iter().rfind(applies).is_some_and(|rule| !rule.is_exception)
    }
}

impl Rule {
    fn parse(line: &str) -> Option<Self> {
        let pattern = line.strip_prefix('!').unwrap_or(line).trim_end_matches('/');
        let anywhere = if pattern.contains('/') { "" } else { "**/" };
        let glob = format!("{anywhere}{}", pattern.trim_start_matches('/'))
            .replace('{', r"\{")
            .replace('}', r"\}");
        Some(Self {
            glob: Doublestar::parse(&glob).ok()?,
            is_exception: line.starts_with('!'),
            only_directories: line.ends_with('/'),
        })
    }
}
