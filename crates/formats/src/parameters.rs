//! ROS 2 parameters, as in a `--params-file` and after `-p`.

use std::path::Path;

use groundsense_data::{Error, Result};
use yaml_rust2::{Yaml, YamlLoader};

const MOST_BYTES: u64 = 16 << 20;

/// One setting. The names of nested ones are joined by dots: `speeds.ice`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// The nodes that it is for: `/robot/terrain`, or `/**`.
    pub nodes: String,
    #[allow(missing_docs)]
    pub name: String,
    /// One, or those of a list.
    pub values: Vec<String>,
}

fn text(value: &Yaml) -> Option<String> {
    match value {
        Yaml::Real(text) | Yaml::String(text) => Some(text.clone()),
        Yaml::Integer(number) => Some(number.to_string()),
        Yaml::Boolean(truth) => Some(truth.to_string()),
        _ => None,
    }
}

fn flatten(nodes: &str, name: &str, value: &Yaml, all: &mut Vec<Parameter>) -> Option<()> {
    let values = match value {
        Yaml::Hash(inner) => {
            let dot = if name.is_empty() { "" } else { "." };
            return inner
                .iter()
                .try_for_each(|(key, value)| flatten(nodes, &format!("{name}{dot}{}", text(key)?), value, all));
        }
        Yaml::Array(items) => items.iter().map(text).collect::<Option<_>>()?,
        Yaml::Null => Vec::new(),
        _ => vec![text(value)?],
    };
    all.push(Parameter { nodes: nodes.into(), name: name.into(), values });
    Some(())
}

fn descend(nodes: &str, level: &Yaml, all: &mut Vec<Parameter>) -> Option<()> {
    level.as_hash()?.iter().try_for_each(|(key, value)| match &*text(key)? {
        "ros__parameters" if !nodes.is_empty() => flatten(nodes, "", value, all),
        name => descend(&format!("{nodes}/{}", name.trim_matches('/')), value, all),
    })
}

fn load(text: &str) -> std::result::Result<Yaml, yaml_rust2::ScanError> {
    Ok(YamlLoader::load_from_str(text)?.into_iter().next().unwrap_or(Yaml::Null))
}

/// All parameters in a file, in its order.
pub fn read(path: &Path) -> Result<Vec<Parameter>> {
    let name = path.display();
    if path.metadata().is_ok_and(|file| file.len() > MOST_BYTES) {
        return Err(Error::in_file(name, "is too large for a file of parameters, which may have 16 MB"));
    }
    let text = std::fs::read_to_string(path).map_err(|cause| Error::in_file(&name, cause))?;
    let top = load(text.trim_start_matches('\u{feff}'))
        .map_err(|fault| Error::at(&name, fault.marker().line() as u64, fault.info()))?;
    let mut all = Vec::new();
    descend("", &top, &mut all)
        .ok_or_else(|| Error::in_file(&name, "must hold a node's name, then ros__parameters, then names and values"))?;
    Ok(all)
}

/// The parameters that `name:=value` sets. What is not YAML is text.
pub fn assigned(nodes: &str, name: &str, value: &str) -> Vec<Parameter> {
    let mut all = Vec::new();
    match load(value).ok().and_then(|value| flatten(nodes, name, &value, &mut all)) {
        Some(()) => all,
        None => vec![Parameter { nodes: nodes.into(), name: name.into(), values: vec![value.into()] }],
    }
}
