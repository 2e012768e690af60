//! The folds that a manifest fixes.

use std::collections::HashMap;

use groundsense_data::{Notice, Result, Span};

use super::spans;

const MOST_FOLDS: usize = 32;

/// Each row's fold, counted from zero; `None` if no row has one. A row is a span, its recording's name and its group.
pub fn number<'a>(rows: impl Iterator<Item = (&'a Span, &'a str, usize)> + Clone) -> Result<Option<Vec<u32>>> {
    let mut names: Vec<&String> = rows.clone().filter_map(|row| row.0.fold.as_ref()).collect();
    names.sort_by_key(|name| (name.len(), *name));
    names.dedup();
    let mut homes = HashMap::new();
    let number = |(span, file, group): (&Span, &str, usize)| {
        let refuse = |cause: String| Err(spans::error(span, file, cause));
        let Some(fold) = names.iter().position(|&name| Some(name) == span.fold.as_ref()) else {
            return refuse("the row has no fold, and others have".into());
        };
        let home = *homes.entry(group).or_insert(fold);
        if home != fold {
            let (home, own) = (names[home], names[fold]);
            return refuse(format!("the row's group lies in folds {home} and {own}; a group is held out whole"));
        }
        if !(2..=MOST_FOLDS).contains(&names.len()) {
            return refuse(format!("the number of folds is {}, and must be 2 to {MOST_FOLDS}", names.len()));
        }
        Ok(fold as u32)
    };
    if names.is_empty() { Ok(None) } else { rows.map(number).collect::<Result<_>>().map(Some) }
}

/// The notice about a `class` that only the fold of `span` holds.
pub fn lone_class(class: &str, span: &Span, file: &str) -> Notice {
    let fold = span.fold.as_deref().unwrap_or_default();
    let cause =
        format!("class {class:?} lies only in fold {fold}, so the model that is scored on it has never seen it");
    Notice::Note(spans::error(span, file, cause))
}
