//! What `inspect` found, as tables.

use super::tables::{Table, counted, or_dash, percent, printable_lines};
use crate::inspect::{Cloud, Contents, Inspection, Map, Stream};

/// More of a stream's channels are counted, not named.
const MOST_NAMED: usize = 8;

fn facts<const N: usize>(title: &str, rows: [(&str, Option<String>); N]) -> Table {
    Table::new(title, &["", "value"], 1, rows.into_iter().filter_map(|(name, value)| Some(vec![name.into(), value?])))
}

fn spans([west, south, east, north]: [f64; 4]) -> String {
    format!("x {west:.2} to {east:.2}, y {south:.2} to {north:.2}")
}

fn stream_tables(title: &str, streams: &[Stream]) -> Vec<Table> {
    let row = |own: &Stream| {
        let mut named = own.channels[..own.channels.len().min(MOST_NAMED)].join(" ");
        named.extend(
            (own.channels.len() > MOST_NAMED).then(|| format!(" and {} more", own.channels.len() - MOST_NAMED)),
        );
        let (seconds, tenths) =
            (own.pace.end.zip(own.pace.start).map(|own| own.0 - own.1), |value: f64| format!("{value:.1}"));
        let figures = [seconds, own.pace.rate_hz, own.effective_rate_hz].map(|value| or_dash(value, tenths));
        [[own.name.clone(), own.kind.clone().unwrap_or(named), own.samples.to_string()], figures].concat()
    };
    let header = ["stream", "holds", "samples", "seconds", "Hz", "effective Hz"];
    let channels =
        streams.iter().flat_map(|stream| stream.values.iter().map(move |own| (stream, own))).map(|(stream, own)| {
            let [min, max] = [own.min, own.max].map(|value| format!("{value:.3}"));
            vec![
                stream.name.clone(),
                own.name.clone(),
                own.header.clone(),
                own.unit.unwrap_or_default().into(),
                min,
                max,
            ]
        });
    let channels =
        Table::new("Channels", &["stream", "channel", "in the file", "unit", "least", "greatest"], 4, channels);
    [Table::new(title, &header, 2, streams.iter().map(row)), channels]
        .into_iter()
        .filter(|own| !own.rows.is_empty())
        .collect()
}

fn map_table(title: &str, map: &Map) -> Table {
    let share = percent(map.known_cells as f64 / (map.rows * map.cols) as f64);
    facts(
        title,
        [
            ("rows, columns", Some(format!("{}, {}", map.rows, map.cols))),
            ("cell", map.cell_m.map(|cell| format!("{cell} m"))),
            ("extent", map.extent.map(spans)),
            ("projection", map.epsg.map(|code| format!("EPSG:{code}"))),
            ("known cells", Some(format!("{} ({share} %)", map.known_cells))),
            ("values", map.min.zip(map.max).map(|(min, max)| format!("{min} to {max}"))),
            ("holes", (map.holes > 0).then(|| format!("{}, of up to {} cells", map.holes, map.largest_hole_cells))),
            ("colour", map.has_colour.then(|| "yes".into())),
        ],
    )
}

fn cloud_table(title: &str, cloud: &Cloud) -> Table {
    facts(
        title,
        [
            ("points", Some(cloud.points.to_string())),
            ("usable points", (cloud.usable_points < cloud.points).then(|| cloud.usable_points.to_string())),
            ("extent", cloud.extent.map(spans)),
            ("projection", cloud.epsg.map(|code| format!("EPSG:{code}"))),
            ("heights", cloud.min.zip(cloud.max).map(|(min, max)| format!("{min:.2} to {max:.2} m"))),
            ("colour", cloud.has_colour.then(|| "yes".into())),
        ],
    )
}

/// What a file holds. The last table's note says what `terrain` would use, and what would hurt.
pub fn inspection_tables(inspection: &Inspection) -> Vec<Table> {
    let title = |kind: &str| format!("{}: {kind}", inspection.file);
    let mut tables = match &inspection.contents {
        Contents::Signals { streams } => stream_tables(&title("signals"), streams),
        Contents::Bag { streams, map } => {
            let map = map.iter().map(|map| map_table("Its GridMap", map));
            stream_tables(&title("a bag"), streams).into_iter().chain(map).collect()
        }
        Contents::Audio { streams } => stream_tables(&title("sound"), streams),
        Contents::Map(map) => vec![map_table(&title("a map"), map)],
        Contents::Cloud(cloud) => vec![cloud_table(&title("a cloud"), cloud)],
        Contents::List { recordings, classes } => {
            let rows = classes.iter().map(|(class, count)| vec![class.clone(), count.to_string()]);
            vec![Table::new(&title(&counted(*recordings, "recording")), &["class", "stretches"], 1, rows)]
        }
        Contents::Model { job, bytes, chain, tables, .. } => {
            let kept = chain.get("kept_samples").map(|count| format!("{count}, with no positions"));
            let own = facts(
                &title(&format!("a {job} model")),
                [("bytes", Some(bytes.to_string())), ("samples kept for students", kept)],
            );
            [own].into_iter().chain(tables.iter().cloned()).collect()
        }
    };
    let usable = inspection.terrain_channels.iter().map(|names| format!("`terrain` would use {}.", names.join(" ")));
    if let Some(last) = tables.last_mut() {
        let lines = (!last.note.is_empty()).then(|| last.note.clone()).into_iter().chain(usable);
        let lines: Vec<_> = lines.chain(inspection.warnings.iter().map(|own| format!("! {own}"))).collect();
        last.note = printable_lines(&lines.join("\n"));
    }
    tables
}
