use std::path::Path;

use groundsense_data::{Entry, Error, Notice, Result, Span};
use groundsense_formats::manifest;

use super::folders;
use crate::Observer;

/// The recordings of a job.
#[derive(Clone, Debug, Default)]
pub struct Data {
    entries: Vec<Entry>,
    /// The manifests and folders that listed them.
    lists: Vec<std::path::PathBuf>,
}

impl Data {
    /// Lists the recordings that `paths` stand for. Each is a recording, a manifest, a folder with a
    /// subfolder for each class, or `-` for standard input.
    pub fn open(paths: &[impl AsRef<Path>], observer: &dyn Observer) -> Result<Self> {
        let mut data = Self::default();
        for path in paths.iter().map(AsRef::as_ref) {
            if path.is_dir() {
                data.entries.extend(folders::list(path, observer)?);
                continue;
            }
            // A pipe cannot be looked into twice, and a file that fails to open is reported when its turn comes.
            let is_readable = path.is_file() && std::fs::File::open(path).is_ok();
            if is_readable && let Some(rows) = manifest::read(path)? {
                data.entries.extend(rows);
                data.lists.push(path.into());
            } else {
                let (name, spans) = (path.display().to_string(), vec![Span::default()]);
                data.entries.push(Entry { name, path: path.into(), with: Vec::new(), spans });
            }
        }
        data.entries.dedup_by(|next, entry| {
            let is_stretch = |entry: &Entry| entry.spans[0].start.is_some() || entry.spans[0].end.is_some();
            let joins =
                (&next.name, &next.path, &next.with) == (&entry.name, &entry.path, &entry.with) && is_stretch(next);
            entry.spans.extend(next.spans.drain(..if joins { next.spans.len() } else { 0 }));
            joins
        });
        Ok(data)
    }

    /// The recordings, in the order given. Successive stretches of one recording are one entry.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Whether any recording is a stream, which may never end.
    pub fn is_live(&self) -> bool {
        self.entries.iter().any(|entry| is_stream(&entry.path))
    }

    /// Refuses an `output` that is one of the inputs, or one of `others`.
    pub fn check_output(&self, output: &Path, others: &[&Path]) -> Result<()> {
        let recordings = self.entries.iter().flat_map(|entry| entry.with.iter().chain([&entry.path]));
        let mut inputs = recordings.chain(&self.lists).map(|path| path.as_path()).chain(others.iter().copied());
        let is_output = |input: &Path| input.is_file() && same_file::is_same_file(input, output).unwrap_or(false);
        if output.is_file() && inputs.any(is_output) {
            return Err(Error::in_file(output.display(), "is an input of this job, and will not be overwritten"));
        }
        Ok(())
    }

    /// Passes on the failures of single recordings as damage, unless nothing else was to be read.
    pub(crate) fn report_failures(mut failures: Vec<Error>, of: usize, observer: &dyn Observer) -> Result<()> {
        let fatal = if failures.len() >= of { failures.pop() } else { None };
        failures.into_iter().for_each(|failure| observer.notice(Notice::Damage(failure)));
        fatal.map_or(Ok(()), Err)
    }
}

impl From<Vec<Entry>> for Data {
    fn from(entries: Vec<Entry>) -> Self {
        Self { entries, lists: Vec::new() }
    }
}

pub(crate) fn is_stream(path: &Path) -> bool {
    path == Path::new("-") || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}
