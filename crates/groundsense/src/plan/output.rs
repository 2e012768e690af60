//! A route as CSV, JSON, GeoJSON or a picture.

use std::path::Path;

use groundsense_data::{Error, Grid, Result};
use groundsense_formats::bag;
use groundsense_formats::raster::{self, Picture};
use serde_json::json;

use super::{Route, rounded};
use crate::rows::{Cell, CsvRows, Rows, unwritable};

/// How a route is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum RouteFormat {
    Csv,
    Json,
    GeoJson,
    /// Drawn on the map.
    Png,
}

impl RouteFormat {
    /// The format that a file's extension names. `None` if it has no extension, as a pipe has not.
    pub fn of(path: &Path) -> Result<Option<Self>> {
        let format = |extension: &std::ffi::OsStr| match extension.to_ascii_lowercase().to_str() {
            Some("csv") => Ok(Self::Csv),
            Some("json") => Ok(Self::Json),
            Some("geojson") => Ok(Self::GeoJson),
            Some("png") => Ok(Self::Png),
            _ => Err(Error::in_file(path.display(), "a route's name must end in .csv, .json, .geojson or .png")),
        };
        path.extension().map(format).transpose()
    }
}

/// Fails if writing `output` would replace `map`, a file that belongs to it, or one of the `others` that are read.
pub fn check_output(output: &Path, map: &Path, others: &[&Path]) -> Result<()> {
    let in_bag = bag::split(map).into_iter().flat_map(|(bag, _)| bag::files(&bag));
    let beside: Vec<_> = raster::side_files(map).into_iter().chain(in_bag).collect();
    let inputs = beside.iter().map(|path| path.as_path()).chain([map]).chain(others.iter().copied());
    crate::input::refuse_overwriting(output, inputs)
}

impl Route {
    /// The waypoints' places.
    pub fn points(&self) -> Vec<[f64; 2]> {
        // Micrometres, so that 0.15 is not written as 0.15000000000000002.
        self.path.iter().map(|waypoint| waypoint.point.map(|at| rounded(at, 6))).collect()
    }

    /// Gives `rows` each waypoint: `x`, `y`, `yaw`, and the `cost` so far.
    pub fn write_rows(&self, rows: &mut dyn Rows) -> Result<()> {
        rows.begin(["x", "y", "yaw", "cost"].map(String::from).to_vec());
        for waypoint in &self.path {
            let numbers = [waypoint.point[0], waypoint.point[1], waypoint.yaw, waypoint.cost];
            rows.row(&mut numbers.into_iter().map(|number| Cell::Number(rounded(number, 6), 6))).map_err(unwritable)?;
        }
        rows.finish().map_err(unwritable)
    }

    fn geojson(&self, epsg: Option<u32>) -> serde_json::Value {
        let mut points = self.points();
        // A line needs two points.
        if let [only] = points[..] {
            points.push(only);
        }
        let mut document = json!({ "type": "FeatureCollection", "features": [{
            "type": "Feature",
            "properties": { "cost": self.cost, "length_m": self.length_m },
            "geometry": { "type": "LineString", "coordinates": points },
        }] });
        if let Some(code) = epsg {
            document["crs"] =
                json!({ "type": "name", "properties": { "name": format!("urn:ogc:def:crs:EPSG::{code}") } });
        }
        document
    }

    /// The route as a file. `map` is what it was planned on, and `kind` says what that holds.
    pub fn to_bytes(&self, format: RouteFormat, map: &Grid, kind: Picture) -> Result<Vec<u8>> {
        let document = match format {
            RouteFormat::Csv => {
                let mut bytes = Vec::new();
                self.write_rows(&mut CsvRows::new(&mut bytes))?;
                return Ok(bytes);
            }
            RouteFormat::Png => return Ok(raster::picture(map, kind, &[self.points()])),
            RouteFormat::Json => json!({ "cost": self.cost, "length_m": self.length_m, "path": self.points() }),
            RouteFormat::GeoJson => self.geojson(map.place.epsg),
        };
        Ok(format!("{document}\n").into_bytes())
    }
}
