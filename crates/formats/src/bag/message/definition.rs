//! The text that defines a type and the types in it: `.msg` files or IDL, each under a line of `=` and its name.

use std::collections::HashMap;

use crate::bag::plain_kind;
use crate::table::quote;

const LONGEST_TEXT: usize = 4 << 20;
/// The bytes in the name of a field or a type.
const LONGEST_NAME: usize = 255;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Repeat {
    Once,
    Fixed(usize),
    Sequence,
}

/// A field as it is written.
#[derive(Clone)]
pub struct Declared {
    pub name: String,
    pub kind: String,
    pub repeat: Repeat,
}

impl Declared {
    fn new(name: &str, kind: String, repeat: Repeat) -> Option<Self> {
        (name.len().max(kind.len()) <= LONGEST_NAME).then(|| Self { name: name.into(), kind, repeat })
    }
}

pub type Types = HashMap<String, Vec<Declared>>;

/// The types in `text`, the first of which is `kind`.
pub fn parse(kind: &str, text: &str) -> Result<Types, String> {
    if text.len() > LONGEST_TEXT {
        return Err(format!("its definition is longer than {} MB", LONGEST_TEXT >> 20));
    }
    let (mut sections, mut types) = (vec![(kind.to_owned(), false, String::new())], Types::new());
    for line in text.lines().map(str::trim).filter(|line| !line.starts_with("===")) {
        match (line.strip_prefix("MSG:"), line.strip_prefix("IDL:"), sections.last_mut()) {
            (Some(name), ..) => sections.push((plain_kind(name.trim()), false, String::new())),
            (_, Some(_), _) => sections.push((String::new(), true, String::new())),
            (.., Some((.., body))) => body.extend([line, "\n"]),
            _ => {}
        }
    }
    // A text without fields of its own says nothing of its type, unless that is truly empty.
    let unsaid = usize::from(sections[0].2.trim().is_empty());
    for (name, is_idl, body) in sections.into_iter().skip(unsaid) {
        if is_idl || body.lines().any(|line| line.starts_with("module ") && line.ends_with('{')) {
            idl(&body, &mut types).ok_or("its IDL is not understood")?;
        } else {
            let fields = body.lines().filter_map(field).collect::<Result<_, _>>()?;
            types.entry(name).or_insert(fields);
        }
    }
    Ok(types)
}

/// A line of a `.msg` file, unless it is a comment or a constant.
fn field(line: &str) -> Option<Result<Declared, String>> {
    let line = line.split('#').next()?.trim();
    let malformed = || format!("the line {} of its definition is not understood", quote(line.as_bytes()));
    let Some((kind, rest)) = line.split_once(char::is_whitespace) else {
        return (!line.is_empty()).then(|| Err(malformed()));
    };
    let rest = rest.trim_start();
    let (name, after) = rest.split_at(rest.find(|c: char| c.is_whitespace() || c == '=').unwrap_or(rest.len()));
    if after.trim_start().starts_with('=') {
        return None;
    }
    let (kind, repeat) = match kind.split_once('[').map(|(kind, length)| (kind, length.trim_end_matches(']'))) {
        None => (kind, Ok(Repeat::Once)),
        Some((kind, length)) if length.is_empty() || length.starts_with("<=") => (kind, Ok(Repeat::Sequence)),
        Some((kind, length)) => (kind, length.parse().map(Repeat::Fixed).map_err(|_| malformed())),
    };
    let kind = plain_kind(kind.split("<=").next()?);
    Some(repeat.and_then(|repeat| Declared::new(name, kind, repeat).ok_or_else(malformed)))
}

/// IDL's words and signs, without comments, strings, directives and annotations.
fn tokens(mut text: &str) -> Option<Vec<&str>> {
    let is_word = |c: char| c.is_alphanumeric() || "_:@".contains(c);
    let (mut tokens, mut depth) = (Vec::new(), 0_usize);
    while let Some(first) = text.chars().next() {
        let len = match first {
            '/' if text.starts_with("/*") => text.find("*/")? + 2,
            '/' | '#' => text.find('\n')?,
            '"' | '\'' => {
                let mut is_escaped = false;
                let closes = |c| {
                    !std::mem::replace(&mut is_escaped, false) && {
                        is_escaped = c == '\\';
                        c == first
                    }
                };
                text[1..].find(closes)? + 2
            }
            _ if is_word(first) => text.find(|c| !is_word(c))?,
            _ => first.len_utf8(),
        };
        match first {
            '(' => depth += 1,
            ')' => depth = depth.checked_sub(1)?,
            _ if depth > 0 || first.is_whitespace() || "/#\"'@".contains(first) => {}
            _ => tokens.push(&text[..len]),
        }
        text = &text[len..];
    }
    Some(tokens)
}

/// A member of a struct, or what follows `typedef`.
fn member(words: &[&str], aliases: &HashMap<String, Declared>) -> Option<Declared> {
    let (kind, name, repeat) = match words {
        ["sequence", "<", kind @ .., ">", name] => (kind, name, Repeat::Sequence),
        [kind @ .., name, "[", length, "]"] => (kind, name, Repeat::Fixed(length.parse().ok()?)),
        [kind @ .., name] => (kind, name, Repeat::Once),
        [] => return None,
    };
    let kind = kind.split(|&word| word == "<" || word == ",").next()?.join(" ");
    let (kind, repeat) = match aliases.get(&kind) {
        Some(alias) => (alias.kind.clone(), if repeat == Repeat::Once { alias.repeat } else { repeat }),
        None => (plain_kind(kind.trim_start_matches(':')), repeat),
    };
    Declared::new(name, kind, repeat)
}

/// The part of IDL that ROS 2 writes.
fn idl(text: &str, types: &mut Types) -> Option<()> {
    let (mut scopes, mut aliases, mut fields) = (Vec::new(), HashMap::new(), None);
    for statement in tokens(text)?.split_inclusive(|word| ["{", "}", ";"].contains(word)) {
        match statement {
            ["module", name, "{"] => scopes.push(*name),
            ["struct", name, "{"] => {
                scopes.push(*name);
                fields = Some(Vec::new());
            }
            ["}"] => {
                if let Some(fields) = fields.take() {
                    types.entry(plain_kind(&scopes.join("/"))).or_insert(fields);
                }
                scopes.pop();
            }
            [";"] | ["const", ..] => {}
            ["typedef", words @ .., ";"] => {
                let alias = member(words, &aliases)?;
                aliases.insert(alias.name.clone(), alias);
            }
            [words @ .., ";"] => fields.as_mut()?.push(member(words, &aliases)?),
            _ => return None,
        }
        (scopes.iter().map(|scope| scope.len()).sum::<usize>() <= LONGEST_NAME).then_some(())?;
    }
    Some(())
}
