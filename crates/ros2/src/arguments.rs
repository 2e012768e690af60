//! What `ros2 run` and launch files add to a command line.

use std::ffi::OsString;
use std::path::Path;

use groundsense::{Error, Result};
use groundsense_formats::parameters::{self, Parameter};

use crate::names::{Names, Rule};

/// All between `--ros-args` and `--`.
#[derive(Clone, Debug, Default)]
pub struct RosArguments {
    rules: Vec<Rule>,
    parameters: Vec<Parameter>,
}

/// `node:name:=value`, where the node is optional.
fn assignment<'a>(flag: &str, text: &'a str) -> Result<(Option<&'a str>, &'a str, &'a str)> {
    let (name, value) = (text.split_once(":=").filter(|(name, _)| !name.is_empty()))
        .ok_or_else(|| Error::new(format!("{flag} {text} is not of the form name:=value")))?;
    Ok(match name.split_once(':').filter(|(_, rest)| !rest.starts_with("//")) {
        Some((node, name)) => (Some(node), name, value),
        None => (None, name, value),
    })
}

/// Whether a name fits a pattern, in which `*` is one part and `**` is any number of them.
fn fits(pattern: &[&str], name: &[&str]) -> bool {
    match (pattern, name) {
        ([], _) => name.is_empty(),
        (["**", rest @ ..], _) => (0..=name.len()).any(|skipped| fits(rest, &name[skipped..])),
        ([wanted, rest @ ..], [part, parts @ ..]) => (*wanted == "*" || wanted == part) && fits(rest, parts),
        _ => false,
    }
}

impl RosArguments {
    /// Takes ROS's arguments out of `words`, and reads the files of parameters that they name.
    pub fn take_from(words: &mut Vec<OsString>) -> Result<Self> {
        let (mut own, mut all, mut is_inside) = (Self::default(), std::mem::take(words).into_iter(), false);
        while let Some(word) = all.next() {
            let flag = word.to_string_lossy();
            let mut value = || all.next().ok_or_else(|| Error::new(format!("{flag} needs a value after it")));
            match &*flag {
                "--ros-args" => is_inside = true,
                _ if !is_inside => words.push(word),
                "--" => is_inside = false,
                "-r" | "--remap" => {
                    let text = value()?.to_string_lossy().into_owned();
                    let (node, from, to) = assignment(&flag, &text)?;
                    let from = from.trim_start_matches("rostopic://");
                    if !from.starts_with("rosservice://") {
                        own.rules.push(Rule { node: node.map(Into::into), from: from.into(), to: to.into() });
                    }
                }
                "-p" | "--param" => {
                    let text = value()?.to_string_lossy().into_owned();
                    let (node, name, value) = assignment(&flag, &text)?;
                    own.parameters.extend(parameters::assigned(&format!("/**/{}", node.unwrap_or("*")), name, value));
                }
                "--params-file" => own.parameters.extend(parameters::read(Path::new(&value()?))?),
                "--log-level" | "--log-config-file" | "--log-file-name" | "-e" | "--enclave" => drop(value()?),
                _ if flag.ends_with("-logs") && (flag.starts_with("--enable-") || flag.starts_with("--disable-")) => {}
                _ => {
                    return Err(Error::new(format!(
                        "{flag} is not one of ROS's arguments; put it before --ros-args, or after a --"
                    )));
                }
            }
        }
        Ok(own)
    }

    pub(crate) fn names(&self, node: &str) -> Result<Names> {
        Names::new(node, &self.rules)
    }

    /// The names and values that are set for the node whose name, unless remapped, is `node`. Of two, the later counts.
    pub fn parameters(&self, node: &str) -> Result<Vec<(&str, &[String])>> {
        let full = self.names(node)?.full();
        let name: Vec<&str> = full.split('/').collect();
        let mut set: Vec<(&str, &[String])> = Vec::new();
        for own in self.parameters.iter().filter(|own| fits(&own.nodes.split('/').collect::<Vec<_>>(), &name)) {
            set.retain(|earlier| earlier.0 != own.name);
            set.push((&own.name, &own.values));
        }
        Ok(set)
    }
}
