//! Writes the stretches as a manifest, and never over somebody's work.

use std::fs;
use std::path::{Path, PathBuf};

use groundsense_data::{Entry, Error, Result, key};
use groundsense_formats::container::file_of;
use groundsense_formats::export::Export;
use groundsense_formats::output;
use groundsense_formats::recording::RecordingReader;

use super::{Segmentation, Survey};
use crate::Data;
use crate::input::refuse_overwriting;
use crate::rows::{Cell, CsvRows, Rows, unwritable};
use crate::terrain::dataset::channels::Channels;

const COLUMNS: [&str; 7] = ["file", "start", "end", "label", "group", "with", "checksum"];

/// The last cell of a manifest whose other bytes are `text`. Its letter keeps a spreadsheet from reading a number.
fn seal(text: &[u8]) -> String {
    format!("c{:08x}\n", crc32fast::hash(text))
}

fn refuse_edited(path: &Path) -> Result<()> {
    let is_untouched = || {
        let bytes = fs::read(path).ok()?;
        let (text, last) = bytes.split_at_checked(bytes.len().checked_sub(seal(&[]).len())?)?;
        Some(last == seal(text).as_bytes())
    };
    if path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0) && is_untouched() != Some(true) {
        let cause = "was edited, or not written by `terrain segment`, and will not be overwritten; give another name";
        return Err(Error::in_file(path.display(), cause));
    }
    Ok(())
}

/// Fails unless a manifest of `data` may go to `path`: where nothing is, or an unedited one that is no input.
pub fn check_manifest(path: &Path, data: &Data) -> Result<()> {
    let lists = data.entries().iter().flat_map(|entry| &entry.spans).filter_map(|span| span.origin.as_ref());
    refuse_overwriting(path, lists.map(|(file, _)| Path::new(file)))?;
    refuse_edited(path)?;
    output::OutputFile::check(path)
}

/// The companions that training should read too. It reads every column of those that a manifest names, so of
/// the ones that were only guessed, those without a channel in use are left out.
pub(super) fn companions(entry: &Entry, channels: &Channels, data: &Data) -> Vec<PathBuf> {
    let is_used = |name: &str| channels.names.iter().any(|used| key(used) == key(name));
    let serves = |path: &&PathBuf| {
        RecordingReader::open(path, data.reading()).is_ok_and(|reader| reader.channels().any(|own| is_used(&own.name)))
    };
    // An export brings its own.
    let implied = Export::at(&entry.path, data.reading()).map_or(Vec::new(), |export| export.companions);
    entry
        .with
        .iter()
        .filter(|path| !implied.contains(path) && (!entry.with_is_guessed || serves(path)))
        .cloned()
        .collect()
}

/// The folder of `file`, without links, since `..` leads out of the folder that a link points to.
fn real_folder(file: &Path) -> Result<PathBuf> {
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    folder.canonicalize().map_err(|error| Error::in_file(file.display(), error))
}

/// How a manifest in `folder` names `file`.
fn relative(file: &Path, folder: &Path) -> Result<String> {
    // A table may lie within a zip, and an export is a folder.
    let outer = file_of(file);
    let whole = match outer.is_dir() {
        true => outer.canonicalize().map_err(|error| Error::in_file(file.display(), error))?,
        false => real_folder(outer)?.join(file.strip_prefix(outer.parent().unwrap_or(outer)).unwrap_or(file)),
    };
    let path = pathdiff::diff_paths(&whole, folder).unwrap_or(whole);
    let name = path
        .to_str()
        .ok_or_else(|| Error::in_file(file.display(), "a manifest cannot hold a name that is not Unicode"))?;
    // A manifest's reader trims a name, and takes a backslash for Windows's separator.
    if name.replace(std::path::MAIN_SEPARATOR, "/").contains(|own: char| own == '\\' || own.is_control())
        || name.ends_with(char::is_whitespace)
    {
        let cause = "a manifest cannot hold a name with a backslash, a control character or a closing space";
        return Err(Error::in_file(file.display(), cause));
    }
    // A leading sign would be escaped for spreadsheets, and `#` would begin a comment.
    let name = if name.is_empty() { "." } else { name };
    let is_plain = path.is_absolute() || name.starts_with(|first: char| first.is_alphanumeric() || first == '.');
    Ok(format!("{}{}", if is_plain { "" } else { "./" }, name.replace(std::path::MAIN_SEPARATOR, "/")))
}

impl Segmentation {
    /// Writes a manifest that [`train`](crate::terrain::train) takes. It replaces no file but an unedited one of its own.
    pub fn save_manifest(&self, path: impl AsRef<Path>) -> Result<()> {
        let (path, mut text) = (path.as_ref(), Vec::new());
        let (folder, mut rows) = (real_folder(path)?, CsvRows::new(&mut text));
        rows.begin(COLUMNS.map(String::from).to_vec());
        for Survey { path, with, stretches, .. } in &self.recordings {
            let file = relative(path, &folder)?;
            let with = with.iter().map(|other| relative(other, &folder)).collect::<Result<Vec<_>>>()?;
            if let Some(name) = with.iter().find(|name| name.contains([';', '|'])) {
                return Err(Error::in_file(name, "a manifest's `with` cannot hold a name with `;` or `|`"));
            }
            let with = with.join(";");
            for own in stretches {
                let [start, end] = [own.start, own.end].map(|time| Cell::Number(time, 3));
                let [label, side] = [&self.groups[own.group].label, own.side.as_ref().unwrap_or(&file)].map(Cell::text);
                let cells = [Cell::text(&file), start, end, label, side, Cell::text(&with), Cell::Empty];
                rows.row(&mut cells.into_iter()).map_err(unwritable)?;
            }
        }
        rows.finish().map_err(unwritable)?;
        drop(rows);
        text.truncate(text.trim_ascii_end().len());
        text.extend(seal(&text).bytes());
        refuse_edited(path)?;
        output::write(path, &text)
    }
}
