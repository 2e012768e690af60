//! `JointState`, whose numbers are found by their joints' names: the order may change from one message to the next,
//! and several publishers may share the topic.

use std::collections::HashSet;

use crate::bag::Cursor;

pub const KIND: &str = "sensor_msgs/JointState";
const MEASURES: [&str; 3] = ["position", "velocity", "effort"];
const MOST_JOINTS: usize = 1000;

/// Gives `each` the joint, the measure and the value of every number.
fn visit(mut cursor: Cursor, mut each: impl FnMut(&str, &str, f64)) -> Option<()> {
    cursor.header()?;
    let (count, names) = (cursor.count().filter(|&count| count <= MOST_JOINTS)?, cursor.clone());
    (0..count).try_for_each(|_| cursor.bytes().map(drop))?;
    for measure in MEASURES {
        let mut names = names.clone();
        for value in cursor.numbers::<f64>()?.iter().take(count) {
            each(names.string()?, measure, value);
        }
    }
    Some(())
}

/// Such as `left_wheel.velocity`, for all that these messages have a value for.
pub fn paths<'a>(messages: impl Iterator<Item = Cursor<'a>>) -> Vec<String> {
    let (mut paths, mut seen) = (Vec::new(), HashSet::new());
    for cursor in messages {
        visit(cursor, |joint, measure, value| {
            let path = format!("{joint}.{measure}");
            if value.is_finite() && paths.len() < MEASURES.len() * MOST_JOINTS && seen.insert(path.clone()) {
                paths.push(path);
            }
        });
    }
    paths
}

/// Updates the values of those `paths` that the message has, and tells whether it has any.
pub fn read(cursor: Cursor, paths: &[String], values: &mut [f64]) -> Option<bool> {
    let mut has_any = false;
    visit(cursor, |joint, measure, value| {
        for (path, own) in paths.iter().zip(&mut *values) {
            if path.rsplit_once('.') == Some((joint, measure)) {
                (*own, has_any) = (value, true);
            }
        }
    })?;
    Some(has_any || paths.is_empty())
}
