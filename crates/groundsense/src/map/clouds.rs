//! The cloud files that a user names.

use std::path::{Path, PathBuf};

use groundsense_data::{Error, Notice, Result};
use groundsense_formats::cloud::scans::{self, Scan};
use groundsense_formats::cloud::{self, EXTENSIONS};
use groundsense_formats::{bag, raster};
use walkdir::WalkDir;

use crate::input::folders::{has_extension, natural_order};
use crate::input::refuse_overwriting;
use crate::{Observer, OutputFile};

/// Clouds or scans, in their order.
#[derive(Clone, Debug)]
pub struct Clouds {
    pub(super) scans: Vec<Scan>,
    /// The other files that are read.
    manifests: Vec<PathBuf>,
}

fn in_folder(root: &Path, observer: &dyn Observer) -> Result<Vec<PathBuf>> {
    let is_shown = |own: &walkdir::DirEntry| own.depth() == 0 || !own.file_name().as_encoded_bytes().starts_with(b".");
    let mut paths = Vec::new();
    for found in WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_shown) {
        match found {
            Ok(found) => paths.extend(found.file_type().is_file().then(|| found.into_path())),
            Err(error) => observer.notice(Notice::Damage(Error::in_file(root.display(), error))),
        }
    }
    paths.sort_by_cached_key(|path| natural_order(path));
    let (clouds, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| has_extension(path, &EXTENSIONS));
    if clouds.is_empty() {
        return Err(Error::in_file(root.display(), "the folder holds no PCD, PLY, LAS or LAZ files"));
    }
    if let Some(first) = others.first() {
        let cause = format!("files that are not clouds were left out: {}, such as {}", others.len(), first.display());
        observer.notice(Notice::Note(Error::in_file(root.display(), cause)));
    }
    Ok(clouds)
}

impl Clouds {
    /// Takes clouds, folders of them, and manifests with a `file` column; or one bag.
    pub fn open(paths: &[impl AsRef<Path>], observer: &dyn Observer) -> Result<Self> {
        let (mut scans, mut manifests) = (Vec::new(), Vec::new());
        let untimed = |path| Scan { path, time: None };
        let paths = bag::recordings(paths.iter().map(|path| path.as_ref().to_owned()).collect());
        for path in paths.iter().map(PathBuf::as_path) {
            if let Some((bag, _)) = bag::split(path) {
                if paths.len() > 1 {
                    return Err(Error::in_file(
                        path.display(),
                        "each bag has a frame of its own, so give one, and nothing beside it",
                    ));
                }
                scans.push(untimed(path.into()));
                manifests.extend(bag::files(&bag));
            } else if path.is_dir() {
                scans.extend(in_folder(path, observer)?.into_iter().map(untimed));
            } else if path == Path::new("-") || (path.exists() && !path.is_file()) {
                return Err(Error::in_file(path.display(), "a cloud is read twice, so it must be a file, not a pipe"));
            } else if has_extension(path, &EXTENSIONS) || cloud::is_cloud(path) {
                scans.push(untimed(path.into()));
            } else {
                scans.extend(scans::read(path)?);
                manifests.push(path.into());
            }
        }
        Ok(Self { scans, manifests })
    }

    /// Checks that a map can be written to `output`, and that none of its files is an input or the `trail`.
    pub fn check_output(&self, output: &Path, trail: Option<&Path>) -> Result<()> {
        if !raster::is_raster_name(output) {
            return Err(Error::in_file(output.display(), "a map's name must end in .tif, .asc or .png"));
        }
        let inputs = self.scans.iter().map(|scan| &scan.path).chain(&self.manifests).map(PathBuf::as_path).chain(trail);
        for file in raster::side_files(output).iter().map(PathBuf::as_path).chain([output]) {
            refuse_overwriting(file, inputs.clone())?;
        }
        OutputFile::check(output)
    }
}
