use go_names::normalize;
use strew_parameters::{ParameterSet, step};
use strew_sdk::{Map, Value, json};

/// How a row is told where in the repository it came from.
pub struct PathParameters<'a> {
    /// `pathParamPrefix`, which keeps two git generators of one matrix apart.
    pub prefix: &'a str,
    /// Go templates get a map, legacy ones dotted keys.
    pub nested: bool,
}

impl PathParameters<'_> {
    pub fn add(&self, set: &mut ParameterSet, directory: &str, file_name: Option<&str>) {
        let basename = directory.rsplit('/').next().unwrap_or(directory);
        let mut names = Map::new();
        for (key, name) in [("basename", Some(basename)), ("filename", file_name)] {
            if let Some(name) = name {
                names.insert(key.to_owned(), name.into());
                names.insert(format!("{key}Normalized"), normalize(name).into());
            }
        }
        if self.nested {
            self.add_nested(set, directory, names);
        } else {
            self.add_flat(set, directory, names);
        }
    }

    fn add_nested(&self, set: &mut ParameterSet, directory: &str, mut path: Map<String, Value>) {
        path.insert("path".to_owned(), directory.into());
        path.insert("segments".to_owned(), directory.split('/').collect());
        if self.prefix.is_empty() {
            set.insert("path", path);
            set.typed.push("/path/segments".to_owned());
        } else {
            set.insert(self.prefix, json!({"path": path}));
            set.typed.push(format!("{}/path/segments", step(self.prefix)));
        }
    }

    fn add_flat(&self, set: &mut ParameterSet, directory: &str, names: Map<String, Value>) {
        let path = match self.prefix {
            "" => "path".to_owned(),
            prefix => format!("{prefix}.path"),
        };
        for (key, name) in names {
            set.insert(format!("{path}.{key}"), name);
        }
        for (index, segment) in directory.split('/').enumerate() {
            set.insert(format!("{path}[{index}]"), segment);
        }
        set.insert(path, directory);
    }
}
