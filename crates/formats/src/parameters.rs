//! ROS 2 parameters, as in a `--params-file` and after `-p`.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use groundsense_data::{Error, Result};
use yaml_rust2::parser::Parser;
use yaml_rust2::{Event, ScanError, Yaml, YamlLoader};

/// Of a file, and of what it holds once its aliases are spelled out.
const MOST_BYTES: usize = 1 << 20;
const MOST_LEVELS: usize = 32;
/// ROS allows a node's name 255 bytes.
const LONGEST_NAME: usize = 1024;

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
        _ if nodes.len() + name.len() > LONGEST_NAME => return None,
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
    level.as_hash().filter(|_| nodes.len() <= LONGEST_NAME)?.iter().try_for_each(|(key, value)| match &*text(key)? {
        "ros__parameters" if !nodes.is_empty() => flatten(nodes, "", value, all),
        name => descend(&format!("{nodes}/{}", name.trim_matches('/')), value, all),
    })
}

/// The loader recurses for each level, and copies what each alias stands for.
fn check_limits(text: &str) -> std::result::Result<(), ScanError> {
    let (mut parser, mut open, mut sizes, mut size) = (Parser::new_from_str(text), Vec::new(), HashMap::new(), 0);
    loop {
        let (event, mark) = parser.next_token()?;
        match event {
            Event::StreamEnd => return Ok(()),
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => open.push((anchor, size)),
            Event::SequenceEnd | Event::MappingEnd => {
                size += 1;
                sizes.extend(open.pop().map(|(anchor, start)| (anchor, size - start)));
            }
            Event::Scalar(text, _, anchor, _) => {
                size += text.len() + 1;
                sizes.insert(anchor, text.len() + 1);
            }
            Event::Alias(anchor) => size += sizes.get(&anchor).unwrap_or(&1),
            _ => {}
        }
        if open.len() > MOST_LEVELS {
            return Err(ScanError::new_string(mark, format!("it is nested more than {MOST_LEVELS} levels deep")));
        }
        if size > MOST_BYTES {
            return Err(ScanError::new(mark, "its aliases stand for more than 1 MB"));
        }
    }
}

fn load(text: &str) -> std::result::Result<Yaml, ScanError> {
    check_limits(text)?;
    Ok(YamlLoader::load_from_str(text)?.into_iter().next().unwrap_or(Yaml::Null))
}

/// All parameters in a file, in its order.
pub fn read(path: &Path) -> Result<Vec<Parameter>> {
    let name = path.display();
    let text = File::open(path).and_then(|file| io::read_to_string(file.take(MOST_BYTES as u64 + 1)));
    let text = text.map_err(|cause| Error::in_file(&name, cause))?;
    if text.len() > MOST_BYTES {
        return Err(Error::in_file(name, "is too large for a file of parameters, which may have 1 MB"));
    }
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
