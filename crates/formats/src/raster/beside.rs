//! What the files beside a map say of it: a world file, GDAL's `.aux.xml`, and a `.prj`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use groundsense_data::Error;

use super::files::{Format, auxiliary_file};
use super::projection::Projection;
use super::{Outcome, Stored, named};

const LONGEST: u64 = 64 << 20;

fn world_files(map: &Path) -> Vec<PathBuf> {
    let extensions: &[&str] = match Format::of(map) {
        Some(Format::Png) => &["pgw", "pngw", "wld", "PGW"],
        Some(Format::GeoTiff) => &["tfw", "tifw", "wld", "TFW"],
        _ => &[],
    };
    extensions.iter().map(|extension| map.with_extension(extension)).collect()
}

fn side_text(path: &Path) -> Outcome<Option<String>> {
    if !path.is_file() {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(LONGEST + 1).read_to_end(&mut bytes));
    if read.map_err(|error| Error::in_file(path.display(), error))? as u64 > LONGEST {
        return Err(Error::in_file(path.display(), format!("is longer than {} MB", LONGEST >> 20)).into());
    }
    Ok(Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()))
}

/// The text of the first XML element whose tag holds `mark`.
pub fn element<'a>(xml: &'a str, mark: &str) -> Option<&'a str> {
    Some(xml.split_once(mark)?.1.split_once('>')?.1.split_once('<')?.0.trim())
}

/// The number in the `text` of an element, if there is such an element.
pub fn number(name: &str, text: Option<&str>) -> Outcome<Option<f64>> {
    let parse = |text: &str| text.replace(',', ".").parse().map_err(|_| format!("its {name} is not a number"));
    Ok(text.map(parse).transpose()?)
}

fn read_auxiliary(xml: &str, stored: &mut Stored) -> Outcome<()> {
    if !["</PAMDataset>", "<PAMDataset/>", "<PAMDataset />"].iter().any(|end| xml.contains(end)) {
        return Err("is cut short, or is not GDAL's: it lacks </PAMDataset>".into());
    }
    stored.scale = stored.scale.or(number("scale", element(xml, "<Scale"))?);
    stored.offset = stored.offset.or(number("offset", element(xml, "<Offset"))?);
    if let (None, Some(text)) = (stored.projection.unit, element(xml, "<SRS")) {
        stored.projection = Projection::of_text(&text.replace("&quot;", "\""));
    }
    Ok(())
}

/// Takes from the files beside a map what the map itself did not say.
pub fn read(map: &Path, stored: &mut Stored) -> Outcome<()> {
    for path in world_files(map) {
        let (None, Some(text)) = (stored.transform, side_text(&path)?) else { continue };
        let numbers: Option<Vec<f64>> =
            text.split_whitespace().map(|word| word.replace(',', ".").parse().ok()).collect();
        let Some(&[a, d, b, e, x, y]) = numbers.as_deref() else {
            return Err(Error::in_file(path.display(), "a world file must hold six numbers").into());
        };
        // A world file gives the middle of the first cell.
        stored.transform = Some([x - (a + b) / 2.0, a, b, y - (d + e) / 2.0, d, e]);
    }
    let (auxiliary, system) = (auxiliary_file(map), map.with_extension("prj"));
    if let Some(xml) = side_text(&auxiliary)? {
        named(&auxiliary, read_auxiliary(&xml, stored))?;
    }
    if stored.projection.unit.is_none()
        && let Some(text) = side_text(&system)?
    {
        if text.matches('[').count() > text.matches(']').count() {
            return Err(Error::in_file(system.display(), "is cut short: its brackets do not close").into());
        }
        stored.projection = Projection::of_text(&text);
    }
    Ok(())
}
