//! The messages that the cost node publishes.

use groundsense::cost::live::{Layers, View};
use groundsense::{Georeference, Grid, Pose};
use groundsense_formats::raster::nav2_level;

use crate::Draft;

fn unturned(draft: Draft, [x, y]: [f64; 2]) -> Draft {
    draft.f64s(&[x, y, 0.0, 0.0, 0.0, 0.0, 1.0])
}

/// A `grid_map_msgs/GridMap`, whose layers begin at the north-east corner and run west.
pub fn grid_map(view: &View, Layers { costs, others }: &Layers) -> Draft {
    let Georeference { rows, cols, cell, west, north, .. } = costs.place;
    let (wide, high) = (cols as f64 * cell, rows as f64 * cell);
    let layers: Vec<_> = others.iter().map(|own| (&*own.0, &own.1)).chain([("cost", &costs.values)]).collect();
    let layer = |draft: Draft, (_, values): &(&str, &Vec<f32>)| {
        let outer = draft.count(2).string("column_index").count(rows).count(rows * cols);
        let laid_out = outer.string("row_index").count(cols).count(cols).count(0).count(rows * cols);
        values.chunks(cols).fold(laid_out, |draft, row| draft.array(row.iter().rev().map(|own| own.to_le_bytes())))
    };
    let head = Draft::new().header(view.time, &view.frame).f64s(&[cell, wide, high]);
    let named =
        unturned(head, [west + wide / 2.0, north - high / 2.0]).each(layers.iter(), |own, layer| own.string(layer.0));
    named.count(1).string("elevation").each(layers.iter(), layer).array([0_u16.to_le_bytes(); 2])
}

/// A `nav_msgs/OccupancyGrid`, which begins at the south-west corner and runs east.
pub fn occupancy_grid(view: &View, costs: &Grid) -> Draft {
    let Georeference { rows, cols, cell, west, north, .. } = costs.place;
    let head = Draft::new().header(view.time, &view.frame).time(view.time).f32(cell as f32).count(cols).count(rows);
    let levels = costs.values.chunks(cols).rev().flatten().map(|&cost| [nav2_level(cost)]);
    unturned(head, [west, north - rows as f64 * cell]).count(rows * cols).array(levels)
}

/// A `nav_msgs/Path`.
pub fn path(time: f64, frame: &str, poses: &[Pose]) -> Draft {
    Draft::new().header(time, frame).each(poses.iter(), |draft, Pose { position, attitude: [w, x, y, z], .. }| {
        draft.header(time, frame).f64s(position).f64s(&[*x, *y, *z, *w])
    })
}

/// A `std_msgs/UInt8MultiArray` of a model file, labelled with the node's `name`.
pub fn offer(name: &str, bytes: &[u8]) -> Draft {
    let layout = Draft::new().count(1).string(name).count(bytes.len()).count(bytes.len()).count(0);
    layout.numbers(bytes.iter().map(|&byte| [byte]))
}
