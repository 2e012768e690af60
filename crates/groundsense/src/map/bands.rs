//! Gives each band of a map its points, from one reading of them.
//!
//! Only one band fits in memory, so the points of the others wait in temporary files. Reading all again for each
//! band would take a time that grows with the square of the map.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};

use groundsense_data::{Error, Georeference, Grid, Point, Result, checkpoint};
use groundsense_navigate::elevation::{Band, Removed};

use crate::Observer;

/// A point as a band needs it: its cell, the bits of its height, and its colour with whether it has one.
type Record = [[u8; 4]; 3];
const RECORDS_AT_ONCE: u64 = 1 << 18;

/// The bands after the first, each with its points so far.
struct Waiting {
    place: Georeference,
    bands: Vec<(Band, BufWriter<File>)>,
}

impl Waiting {
    fn new(place: Georeference, bands: impl Iterator<Item = Band>) -> io::Result<Self> {
        let with_file = |band| Ok((band, BufWriter::with_capacity(1 << 16, tempfile::tempfile()?)));
        Ok(Self { place, bands: bands.map(with_file).collect::<io::Result<_>>()? })
    }

    fn add(&mut self, points: &[Point]) -> io::Result<()> {
        let points = if self.bands.is_empty() { &[] } else { points };
        for &Point { position: [x, y, z], colour } in points {
            let Some((row, col)) = self.place.cell_at([x, y]) else { continue };
            let colour = colour.map_or([0; 4], |[red, green, blue]| [red, green, blue, 1]);
            let record: Record =
                [((row * self.place.cols + col) as u32).to_ne_bytes(), (z as f32).to_ne_bytes(), colour];
            let first = self.bands.partition_point(|own| own.0.rows().end <= row);
            for (_, file) in self.bands[first..].iter_mut().take_while(|own| own.0.rows().start <= row) {
                file.write_all(record.as_flattened())?;
            }
        }
        Ok(())
    }
}

/// Gives `band` the points that waited for it in `file`.
fn replay(file: BufWriter<File>, place: Georeference, band: &mut Band) -> io::Result<()> {
    let point = |&[cell, height, [red, green, blue, has_colour]]: &Record| {
        let cell = u32::from_ne_bytes(cell) as usize;
        let [x, y] = place.centre(cell / place.cols, cell % place.cols);
        Point {
            position: [x, y, f32::from_ne_bytes(height).into()],
            colour: (has_colour == 1).then_some([red, green, blue]),
        }
    };
    let (mut file, mut bytes, mut points) = (file.into_inner()?, Vec::new(), Vec::new());
    file.rewind()?;
    while Read::take(&file, RECORDS_AT_ONCE * size_of::<Record>() as u64).read_to_end(&mut bytes)? > 0 {
        checkpoint();
        points.extend(bytes.as_chunks().0.as_chunks().0.iter().map(point));
        band.add(&points);
        bytes.clear();
        points.clear();
    }
    Ok(())
}

fn no_room(error: io::Error) -> Error {
    let cause = format!("cannot hold a large map's points, at 12 bytes each: {error}; TMPDIR names another folder");
    Error::in_file(std::env::temp_dir().display(), cause)
}

/// Fills the empty `grid` from its `bands`. `read` gives all points to its argument, a block at a time.
pub fn fill(
    grid: &mut Grid,
    mut bands: impl ExactSizeIterator<Item = Band>,
    observer: &dyn Observer,
    read: impl FnOnce(&mut (dyn FnMut(&[Point]) -> Result<()> + Send)) -> Result<()>,
) -> Result<Removed> {
    let (count, mut removed) = (bands.len(), Removed::default());
    let Some(mut first) = bands.next() else { return Ok(removed) };
    let mut waiting = Waiting::new(grid.place, bands).map_err(no_room)?;
    read(&mut |points| rayon::join(|| first.add(points), || waiting.add(points)).1.map_err(no_room))?;
    first.finish(grid, &mut removed);
    for (done, (mut band, file)) in (1..).zip(waiting.bands) {
        observer.progress("mapping", done, count);
        replay(file, grid.place, &mut band).map_err(no_room)?;
        band.finish(grid, &mut removed);
    }
    Ok(removed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Notices;

    #[test]
    fn points_that_waited_give_the_same_map() {
        let place = Georeference { rows: 300, cols: 20, cell: 0.1, west: 5e5, north: 6e6, epsg: None };
        let point = |at: u32| {
            let [east, south] = [0.618_034, 0.414_214].map(|step| (f64::from(at) * step).fract());
            let position = [5e5 + 2.1 * east, 6e6 - 30.0 * south, 100.0 + east + south];
            Point { position, colour: (at > 9000).then_some([at as u8, 9, 0]) }
        };
        let points: Vec<Point> = (0..40_000).map(point).collect();
        let [whole, in_bands] = [Band::CELLS, 1].map(|cells| {
            let (mut grid, bands) =
                (Grid { place, values: Vec::new(), colours: Some(Vec::new()) }, Band::split(place, 1.5, cells));
            let removed =
                fill(&mut grid, bands, &Notices::default(), |add| points.chunks(999).try_for_each(add)).unwrap();
            (
                Vec::from_iter(grid.values.iter().map(|own| own.is_finite().then_some(*own))),
                grid.colours,
                removed.remote,
            )
        });
        assert!(whole == in_bands && whole.0.iter().flatten().count() > 5500 && whole.2 == 1903);
    }
}
