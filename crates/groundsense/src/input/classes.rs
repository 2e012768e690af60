//! The classes that users' labels name.

use std::collections::HashMap;

use groundsense_core::MAX_CLASSES;
use groundsense_data::{Result, Span, label_key};

use super::spans;

/// The classes' names, each after its [`label_key`].
pub struct Classes(Vec<(String, String)>);

impl Classes {
    /// The `known` classes, in their order; without any, all that the labels name, sorted, as most spell them.
    /// Each label comes with its span and its recording's name.
    pub fn gather<'a>(
        known: &[String],
        labels: impl Iterator<Item = (&'a String, &'a Span, &'a String)>,
    ) -> Result<Self> {
        let mut classes = Self(known.iter().map(|name| (label_key(name), name.clone())).collect());
        let mut uses = HashMap::new();
        for (label, span, name) in labels {
            *uses.entry(label).or_insert(0) += 1;
            if label.is_empty() || classes.number(label).is_some() {
                continue;
            }
            if !known.is_empty() {
                let cause = format!("the model has no class {label:?}; it knows {}", known.join(", "));
                return Err(spans::error(span, name, cause));
            }
            if classes.0.len() == MAX_CLASSES {
                let cause = format!("{label:?} is one class too many: a model has at most {MAX_CLASSES}");
                return Err(spans::error(span, name, cause));
            }
            classes.0.push((label_key(label), label.clone()));
            classes.0.sort();
        }
        for (key, name) in classes.0.iter_mut().filter(|_| known.is_empty()) {
            let spellings = uses.iter().filter(|(label, _)| label_key(label) == *key);
            *name = spellings.max_by_key(|&(label, uses)| (uses, label)).map_or(&*name, |own| own.0).clone();
        }
        Ok(classes)
    }

    pub fn names(self) -> Vec<String> {
        self.0.into_iter().map(|(_, name)| name).collect()
    }

    pub fn number(&self, label: &str) -> Option<u8> {
        let key = label_key(label);
        self.0.iter().position(|(known, _)| *known == key).map(|place| place as u8)
    }
}
