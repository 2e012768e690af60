//! The steps that lead through a message to some of its numbers.

use groundsense_data::{Error, Result};

use super::cursor::Cursor;
use super::schema::{Scalar, Schema, Shape};

#[derive(Clone, Debug)]
enum Step {
    /// Passes over `count` numbers of `size` bytes.
    Skip {
        size: usize,
        count: usize,
    },
    /// Passes over a string or a sequence of numbers, with elements of this size.
    SkipSequence(usize),
    Read(Scalar, usize),
    Time(usize),
    /// Copies a value that two paths name.
    Copy {
        from: usize,
        to: usize,
    },
    /// The steps for the wanted elements, by their places, and for any other.
    Array {
        length: Option<usize>,
        wanted: Vec<(usize, Vec<Step>)>,
        other: Vec<Step>,
    },
}

/// Reads the numbers at some paths from each message of a topic, without allocating.
#[derive(Clone, Debug)]
pub struct Plan {
    steps: Vec<Step>,
}

/// What is left of a path, and the place of its value.
type Wanted<'a> = (&'a str, usize);

fn skip(size: usize, count: usize, steps: &mut Vec<Step>) {
    match steps.last_mut() {
        Some(Step::Skip { size: last, count: more }) if *last == size => *more = more.saturating_add(count),
        _ => steps.push(Step::Skip { size, count }),
    }
}

/// Adds the steps through `shape`, and marks in `found` the paths that end at one of its numbers.
fn compile(shape: &Shape, wanted: &[Wanted], steps: &mut Vec<Step>, found: &mut [bool]) {
    let mut here = wanted.iter().filter(|(rest, _)| rest.is_empty()).map(|&(_, place)| place);
    match (shape, here.next()) {
        (Shape::Number(scalar), None) => skip(scalar.size(), 1, steps),
        (Shape::Time, None) => skip(4, 2, steps),
        (Shape::Number(_) | Shape::Time, Some(from)) => {
            steps.push(if let Shape::Number(scalar) = shape { Step::Read(*scalar, from) } else { Step::Time(from) });
            steps.extend(here.clone().map(|to| Step::Copy { from, to }));
            here.chain([from]).for_each(|place| found[place] = true);
        }
        (Shape::Text(size), _) => steps.push(Step::SkipSequence(*size)),
        (Shape::Fields(fields), _) => {
            for (name, shape) in fields {
                let inside = wanted.iter().filter_map(|&(rest, place)| {
                    let rest = rest.trim_start_matches('.').strip_prefix(name.as_str())?;
                    (rest.is_empty() || rest.starts_with(['.', '['])).then_some((rest, place))
                });
                compile(shape, &inside.collect::<Vec<_>>(), steps, found);
            }
        }
        (Shape::Array(element, length), _) => {
            let indexed = wanted.iter().filter_map(|&(rest, place)| {
                let (index, rest) = rest.strip_prefix('[')?.split_once(']')?;
                Some((index.parse().ok().filter(|&index| length.is_none_or(|length| index < length))?, (rest, place)))
            });
            let mut indexed: Vec<(usize, Wanted)> = indexed.collect();
            indexed.sort_unstable();
            match (&**element, length) {
                (Shape::Number(scalar), Some(length)) if indexed.is_empty() => skip(scalar.size(), *length, steps),
                (Shape::Number(scalar), None) if indexed.is_empty() => steps.push(Step::SkipSequence(scalar.size())),
                _ => {
                    let mut through = |wanted: &[(usize, Wanted)]| {
                        let mut steps = Vec::new();
                        compile(element, &wanted.iter().map(|wanted| wanted.1).collect::<Vec<_>>(), &mut steps, found);
                        steps
                    };
                    let wanted = indexed.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, through(same))).collect();
                    steps.push(Step::Array { length: *length, wanted, other: through(&[]) });
                }
            }
        }
    }
}

fn run(steps: &[Step], cursor: &mut Cursor, values: &mut [f64]) -> Option<()> {
    for step in steps {
        match *step {
            Step::Skip { size, count } => _ = cursor.take(size, count)?,
            Step::SkipSequence(size) => _ = cursor.count().and_then(|count| cursor.take(size, count))?,
            Step::Read(scalar, place) => values[place] = scalar.read(cursor)?,
            Step::Time(place) => values[place] = cursor.time()?,
            Step::Copy { from, to } => values[to] = values[from],
            Step::Array { length, ref wanted, ref other } => {
                let (length, mut next) = (length.or_else(|| cursor.count())?, 0);
                for (index, steps) in wanted.iter().take_while(|(index, _)| *index < length) {
                    pass(other, index - next, cursor)?;
                    run(steps, cursor, values)?;
                    next = index + 1;
                }
                pass(other, length - next, cursor)?;
            }
        }
    }
    Some(())
}

/// Passes over some elements of an array.
#[inline]
fn pass(element: &[Step], times: usize, cursor: &mut Cursor) -> Option<()> {
    match *element {
        [] => Some(()),
        [Step::Skip { size, count }] => cursor.take(size, count.checked_mul(times)?).map(drop),
        _ => (0..times).try_for_each(|_| run(element, cursor, &mut [])),
    }
}

impl Plan {
    /// For the numbers at `paths`, such as `imu_state.accelerometer[0]`. A time reads as seconds.
    /// The error names no file.
    pub fn new(schema: &Schema, paths: &[impl AsRef<str>]) -> Result<Self> {
        let wanted: Vec<Wanted> = paths.iter().map(AsRef::as_ref).zip(0..).collect();
        let (mut steps, mut found) = (Vec::new(), vec![false; paths.len()]);
        compile(&schema.0, &wanted, &mut steps, &mut found);
        match found.iter().position(|found| !found) {
            Some(place) => Err(Error::new(format!("there is no number at {}", wanted[place].0))),
            None => Ok(Self { steps }),
        }
    }

    /// Puts each path's number in its place in `values`: NaN, if its sequence is too short in this message.
    /// `None` if the message does not fit the schema.
    ///
    /// # Panics
    /// If there are fewer `values` than paths.
    #[inline]
    pub fn read(&self, mut cursor: Cursor, values: &mut [f64]) -> Option<()> {
        values.fill(f64::NAN);
        run(&self.steps, &mut cursor, values)
    }
}
