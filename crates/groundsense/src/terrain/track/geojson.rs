//! Surfaces along a track as GeoJSON (RFC 7946), styled by the simplestyle keys.

use serde_json::json;

use super::{Coordinates, SurfaceMap, TrackLine};
use crate::plan::rounded;
use crate::report::colour;
use crate::terrain::Status;

impl SurfaceMap {
    /// A collection with a `LineString` for each line. Metres stay in their own frame.
    pub fn to_geojson(&self) -> String {
        let feature = |line: &TrackLine| {
            // About a millimetre, either way.
            let decimals = if line.coordinates == Coordinates::Degrees { 8 } else { 3 };
            let points: Vec<_> = line.points.iter().map(|point| point.map(|at| rounded(at, decimals))).collect();
            let properties = json!({
                "file": line.file,
                "start": rounded(line.start, 3),
                "end": rounded(line.end, 3),
                "label": self.classes[line.class],
                "confidence": rounded(line.confidence.into(), 4),
                "status": line.status.name(),
                "stroke": colour(line.class),
                "stroke-width": 4,
                "stroke-opacity": if line.status == Status::Ok { 1.0 } else { 0.4 },
            });
            let geometry = json!({ "type": "LineString", "coordinates": points });
            json!({ "type": "Feature", "properties": properties, "geometry": geometry }).to_string()
        };
        let features = self.lines.iter().map(feature).collect::<Vec<_>>().join(",\n");
        format!("{{\"type\":\"FeatureCollection\",\"features\":[\n{features}\n]}}\n")
    }
}
