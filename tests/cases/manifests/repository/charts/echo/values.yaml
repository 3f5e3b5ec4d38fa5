from: defaults
