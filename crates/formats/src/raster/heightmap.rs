//! Heights as the levels of grey of a PNG.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use groundsense_data::{Georeference, Grid, Result};

use super::files::{FileSet, auxiliary_file};
use super::image::{self, Image};
use super::{Outcome, Stored, projection};

pub fn read(file: BufReader<File>) -> Outcome<Stored> {
    let image = Image::read(file)?;
    let is_tinted = |[red, green, blue, alpha]: [u16; 4]| {
        alpha > 0 && red.abs_diff(green).max(red.abs_diff(blue)) > image.white / 32
    };
    if image.pixels().any(is_tinted) {
        return Err("is a colour picture, and a heightmap must be grey".into());
    }
    let values = image.pixels().map(|[_, grey, _, alpha]| if alpha == 0 { f32::NAN } else { grey.into() }).collect();
    Ok(Stored { rows: image.rows, cols: image.cols, values, is_grey: true, ..Stored::default() })
}

/// Level 0 is transparent and unknown; the others span the heights.
pub fn write(files: &mut FileSet, path: &Path, grid: &Grid) -> Result<()> {
    let Georeference { rows, cols, cell, west, north, epsg } = grid.place;
    let known = || grid.values.iter().filter(|value| value.is_finite()).map(|&value| f64::from(value));
    let (lowest, highest) = (known().reduce(f64::min).unwrap_or(0.0), known().reduce(f64::max).unwrap_or(0.0));
    let scale = ((highest - lowest) / f64::from(u16::MAX - 1)).max(1e-6);
    let offset = lowest - scale;
    files.add(path, |out| {
        let level =
            |value: f32| if value.is_finite() { ((f64::from(value) - offset) / scale).round() as u16 } else { 0 };
        let levels: Vec<_> = grid.values.iter().map(|&value| level(value).to_be_bytes()).collect();
        let mut encoder = image::encoder(out, [cols, rows], png::ColorType::Grayscale);
        encoder.set_depth(png::BitDepth::Sixteen);
        encoder.set_trns(vec![0, 0]);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(levels.as_flattened())?;
        Ok(writer.finish()?)
    })?;
    let [x, y] = [west + cell / 2.0, north - cell / 2.0];
    files.add_text(&path.with_extension("pgw"), &format!("{cell}\n0\n0\n-{cell}\n{x}\n{y}\n"))?;
    let system = epsg.and_then(projection::text_of).map(|text| text.replace('&', "&amp;"));
    let system = system.map(|text| format!("  <SRS>{text}</SRS>\n")).unwrap_or_default();
    let band = format!("<PAMRasterBand band=\"1\"><Offset>{offset}</Offset><Scale>{scale}</Scale></PAMRasterBand>");
    files.add_text(&auxiliary_file(path), &format!("<PAMDataset>\n{system}  {band}\n</PAMDataset>\n"))
}
