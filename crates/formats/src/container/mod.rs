//! Files that wrap tables: gzip, zip, workbooks and Parquet. Each is known by its first bytes, and gives its tables
//! as text, so that every reader of tables reads them all.
//!
//! A member of a zip and a sheet of a workbook are *parts*, and have a path below their file: `walk.zip/Gyroscope.csv`.

mod limits;
pub(crate) mod parquet;
mod piped;
mod spelling;
mod workbook;

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use groundsense_data::{Error, Result};
use zip::ZipArchive;

use crate::held::{self, Held};
use limits::Limited;
use piped::Piped;
use workbook::Workbook;

/// What tables are called that are not plain text files, which may also be notes.
pub const TABLE_EXTENSIONS: &[&str] = &["csv", "tsv", "parquet", "pq", "xlsx", "xlsm", "xls"];
/// What text files are called.
pub const TEXT_EXTENSIONS: &[&str] = &["txt", "log", "dat"];
/// Each is opened to see whether it fits, and each opening reads the list of all.
const MOST_PARTS: usize = 500;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Plain,
    Zip,
    Xlsx,
    Xls,
    /// Or columns in memory.
    Parquet,
}

impl Kind {
    /// A pipe cannot be looked into twice, so it is plain.
    pub(crate) fn of(path: &Path) -> Self {
        if let Some(Held::Table(_)) = held::get(path) {
            return Self::Parquet;
        }
        let mut start = [0; 4];
        if !path.is_file() || File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_err() {
            return Self::Plain;
        }
        match &start {
            b"PK\x03\x04" if archive(path).is_ok_and(|zip| zip.index_for_name("xl/workbook.xml").is_some()) => {
                Self::Xlsx
            }
            b"PK\x03\x04" => Self::Zip,
            b"\xd0\xcf\x11\xe0" => Self::Xls,
            b"PAR1" => Self::Parquet,
            _ => Self::Plain,
        }
    }
}

fn archive(path: &Path) -> io::Result<ZipArchive<BufReader<File>>> {
    let unreadable = |cause| io::Error::other(format!("the zip or workbook is cut short or corrupt ({cause})"));
    ZipArchive::new(BufReader::new(File::open(path)?)).map_err(unreadable)
}

/// The path without a closing `.gz`.
pub fn unpacked(path: &Path) -> PathBuf {
    if path.extension().is_some_and(|own| own.eq_ignore_ascii_case("gz")) {
        path.with_extension("")
    } else {
        path.into()
    }
}

/// Whether `path` has one of `extensions`, perhaps before a `.gz`.
pub fn is_named(path: &Path, extensions: &[&str]) -> bool {
    unpacked(path).extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// The file that holds the part at `path`, or else `path` itself.
pub fn file_of(path: &Path) -> &Path {
    path.ancestors().find(|above| above.exists()).filter(|above| above.is_file()).unwrap_or(path)
}

/// The folder that paths in the table at `path` are relative to.
pub(crate) fn folder_of(path: &Path) -> &Path {
    let is_sheet = matches!(Kind::of(file_of(path)), Kind::Xlsx | Kind::Xls);
    if is_sheet { file_of(path) } else { path }.parent().unwrap_or(Path::new(""))
}

/// A table's name without its folder and extensions.
pub(crate) fn short_name(path: &Path) -> String {
    let (is_file, path) = (is_named(path, TABLE_EXTENSIONS) || is_named(path, TEXT_EXTENSIONS), unpacked(path));
    if is_file { path.file_stem() } else { path.file_name() }.unwrap_or_default().to_string_lossy().into_owned()
}

/// Each member's index, and its path below the zip.
fn members(zip: &ZipArchive<BufReader<File>>) -> impl Iterator<Item = (usize, PathBuf)> {
    let names = zip.file_names().enumerate().filter_map(|(index, name)| Some((index, name.ok()?.replace('\\', "/"))));
    names.map(|(index, name)| (index, name.trim_start_matches("./").trim_start_matches('/').into()))
}

/// The tables in a zip or a workbook. `None` for any other file.
pub(crate) fn parts(path: &Path) -> Result<Option<Vec<PathBuf>>> {
    let is_table = |name: &PathBuf| {
        let is_hidden = name.iter().any(|step| step.as_encoded_bytes().starts_with(b"."));
        !is_hidden && (is_named(name, &["csv", "tsv"]) || is_named(name, TEXT_EXTENSIONS))
    };
    let names = match Kind::of(path) {
        Kind::Zip => archive(path).map(|zip| members(&zip).map(|member| member.1).filter(is_table).collect()),
        kind @ (Kind::Xlsx | Kind::Xls) => Workbook::open(path, kind).map(|workbook| workbook.sheets()),
        Kind::Plain | Kind::Parquet => return Ok(None),
    };
    let names: Vec<PathBuf> = names.map_err(|cause| Error::in_file(path.display(), cause))?;
    if names.len() > MOST_PARTS {
        let (count, first) = (names.len(), path.join(&names[0]));
        let cause = format!("it holds {count} tables, and at most {MOST_PARTS} are searched; name one, as in");
        return Err(Error::in_file(path.display(), format!("{cause} {}", first.display())));
    }
    Ok(Some(names.into_iter().map(|name| path.join(name)).collect()))
}

/// Whether `path` is a sound zip or workbook, and none of its tables `fits`.
pub fn holds_none<T>(path: &Path, fits: impl Fn(&Path) -> Result<T>) -> bool {
    parts(path).is_ok_and(|parts| parts.is_some_and(|parts| parts.iter().all(|part| fits(part).is_err())))
}

/// The one table at `path`: the file itself, or the part that `fits`.
pub(crate) fn fitting<T>(path: &Path, fits: impl Fn(&Path) -> Result<T>) -> Result<PathBuf> {
    let parts = match parts(path)? {
        None => return Ok(path.into()),
        Some(mut parts) if parts.len() == 1 => return Ok(parts.remove(0)),
        Some(parts) => parts,
    };
    let (fit, unfit): (Vec<_>, Vec<_>) = parts.iter().map(|part| fits(part).map(|_| part)).partition(Result::is_ok);
    let names = |parts: &[&PathBuf]| {
        let below = parts.iter().take(20).map(|part| part.strip_prefix(path).unwrap_or(part).display().to_string());
        below.collect::<Vec<_>>().join(", ")
    };
    let cause = match (&fit.into_iter().flatten().collect::<Vec<_>>()[..], unfit.first()) {
        ([only], _) => return Ok((*only).clone()),
        ([], Some(Err(why))) => format!("none of its tables fits ({}); {why}", names(&Vec::from_iter(&parts))),
        ([], _) => "it holds no tables".to_owned(),
        (fit, _) => format!("several of its tables fit ({}); name one, as in {}", names(fit), fit[0].display()),
    };
    Err(Error::in_file(path.display(), cause))
}

/// The text of the table at `path`.
pub(crate) fn text(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    let file = file_of(path).to_owned();
    let part = path.strip_prefix(&file).unwrap_or(path).to_owned();
    // Columns in memory have no file, and need no limit.
    let packed = file.metadata().map_or(u64::MAX, |own| own.len());
    let text = match Kind::of(&file) {
        Kind::Plain => return inflated(File::open(path)?, None),
        Kind::Zip => {
            let mut zip = archive(&file)?;
            let member = members(&zip).find(|member| member.1 == part);
            let (index, _) = member.ok_or_else(|| io::Error::other("the zip has no such member"))?;
            let packed = zip.by_index_raw(index)?.compressed_size().min(packed);
            let text = Piped::from(move |out| io::copy(&mut zip.by_index(index)?, out).map(drop))?;
            return inflated(Limited::new(text, move |_| packed), Some(packed));
        }
        kind @ (Kind::Xlsx | Kind::Xls) => {
            Piped::from(move |out| Workbook::open(&file, kind)?.write(&part.to_string_lossy(), out))?
        }
        Kind::Parquet => {
            let table = parquet::Parquet::open(path)?;
            Piped::from(move |out| table.write(out))?
        }
    };
    Ok(Box::new(Limited::new(text, move |_| packed)))
}

/// Unpacks `source` if it is gzip. If it was itself unpacked, it had so many `packed` bytes.
pub(crate) fn inflated(
    mut source: impl Read + Send + 'static,
    packed: Option<u64>,
) -> io::Result<Box<dyn Read + Send>> {
    let mut start = Vec::new();
    source.by_ref().take(2).read_to_end(&mut start)?;
    let (is_gzip, whole) = (start == [0x1f, 0x8b], Cursor::new(start).chain(source));
    if !is_gzip {
        return Ok(Box::new(whole));
    }
    let counted = MultiGzDecoder::new(whole.take(u64::MAX));
    Ok(Box::new(Limited::new(counted, move |gzip| packed.unwrap_or(u64::MAX - gzip.get_ref().limit()))))
}

fn guarded<T>(call: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    crate::guard::guarded(call).ok_or_else(|| io::Error::other("the file is corrupt"))?
}
