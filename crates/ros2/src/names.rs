//! A node's name and namespace, and what its topics are called after remapping.

use groundsense::{Error, Result};
use ros2_client::{Name, NodeName};

const SPELLING: &str = "which has letters, digits and _ between single slashes, and no part that starts with a digit";

/// `-r node:from:=to`
#[derive(Clone, Debug)]
pub struct Rule {
    pub node: Option<String>,
    pub from: String,
    pub to: String,
}

pub struct Names {
    pub node: NodeName,
    rules: Vec<Rule>,
}

impl Names {
    /// As in rcl, the name is remapped first, and the first rule that fits counts.
    pub fn new(name: &str, rules: &[Rule]) -> Result<Self> {
        let is_for = |rule: &Rule, name: &str| rule.node.as_ref().is_none_or(|node| node == name);
        let special = |keys: &[&str], name: &str| {
            rules.iter().find(|rule| keys.contains(&&*rule.from) && is_for(rule, name)).map(|rule| &*rule.to)
        };
        let name = special(&["__node", "__name"], name).unwrap_or(name);
        let namespace = format!("/{}", special(&["__ns"], name).unwrap_or_default().trim_matches('/'));
        let node = NodeName::new(&namespace, name)
            .map_err(|_| Error::new(format!("{name} in {namespace} is not a node's name, {SPELLING}")))?;
        let rules = rules.iter().filter(|rule| is_for(rule, name) && !rule.from.starts_with("__")).cloned().collect();
        Ok(Self { node, rules })
    }

    pub fn full(&self) -> String {
        self.node.fully_qualified_name()
    }

    pub fn expanded(&self, topic: &str) -> Result<String> {
        let namespace = self.node.namespace().trim_end_matches('/');
        let topic =
            topic.replace("{node}", self.node.base_name()).replace("{ns}", namespace).replace("{namespace}", namespace);
        let full = match topic.strip_prefix('~') {
            Some(private) => format!("{}{private}", self.full()),
            None if topic.starts_with('/') => topic.clone(),
            None => format!("{namespace}/{topic}"),
        };
        Name::parse(&full).map_err(|_| Error::new(format!("\"{topic}\" is not a topic's name, {SPELLING}")))?;
        Ok(full)
    }

    pub fn topic(&self, topic: &str) -> Result<String> {
        let full = self.expanded(topic)?;
        for rule in &self.rules {
            if self.expanded(&rule.from)? == full {
                return self.expanded(&rule.to);
            }
        }
        Ok(full)
    }
}
