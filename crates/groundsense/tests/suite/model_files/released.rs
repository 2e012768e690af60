//! Every released model file must keep opening, and giving the answers that its own release gave.
//!
//! `tests/released/N` has models of format N, trained on a few seconds of simulated data. None is ever changed.
//! To add a version, train small models with the release that writes it, and name each `JOB-WHAT.model`. Then, in
//! `tests/released/inputs`, have that release write the answers beside each:
//!
//! ```sh
//! groundsense terrain classify ../3/terrain-default.model drive.csv -o ../3/terrain-default.csv
//! groundsense vehicle classify ../3/vehicle-default.model clips -o ../3/vehicle-default.csv
//! groundsense cost predict ../3/cost-default.model map.asc poses.csv -o ../3/cost-default.csv
//! ```

use std::path::Path;

use groundsense::rows::{CsvRows, Rows};
use groundsense::{Data, Notices, Result, cost, plan, terrain, vehicle};

use super::{released, released_models};

/// Other processors round otherwise, and the coarsest column has three decimals.
const TOLERANCE: f64 = 2e-3;

fn cells(table: &str) -> Vec<Vec<&str>> {
    table.lines().map(|line| line.split(',').collect()).collect()
}

/// Compares what `run` makes of each model of `job` with the stored answers. Columns that were added since are free.
fn assert_as_released(job: &str, run: impl Fn(&Path, &mut dyn Rows, &Notices) -> Result<()>) {
    for model in released_models(job) {
        let (mut found, expected) = (Vec::new(), std::fs::read_to_string(model.with_extension("csv")).unwrap());
        run(&model, &mut CsvRows::new(&mut found), &Notices::default()).unwrap();
        let (found, expected) = (cells(str::from_utf8(&found).unwrap()), cells(&expected));
        assert_eq!(found.len(), expected.len(), "{model:?}");
        for (column, name) in expected[0].iter().enumerate().filter(|own| *own.1 != "file") {
            let place = found[0].iter().position(|own| own == name).unwrap();
            for (found, expected) in found.iter().zip(&expected).map(|(a, b)| (a[place], b[column])) {
                let numbers = found.parse::<f64>().ok().zip(expected.parse::<f64>().ok());
                let agree = numbers.map_or(found == expected, |(a, b)| (a - b).abs() <= TOLERANCE);
                assert!(agree, "{model:?} gives {found} for {name}, and gave {expected}");
            }
        }
    }
}

#[test]
fn terrain_models_answer_as_they_did() {
    assert_as_released("terrain", |model, rows, notices| {
        let (model, data) = (terrain::Model::load(model)?, Data::open(&[released("inputs/drive.csv")], notices)?);
        terrain::classify(&model, &data, &mut terrain::AnswerRows::to(&model, rows), notices)
    });
}

#[test]
fn vehicle_models_answer_as_they_did() {
    assert_as_released("vehicle", |model, rows, notices| {
        let (model, data) = (vehicle::Model::load(model)?, Data::open_sounds(&[released("inputs/clips")], notices)?);
        vehicle::classify(&vehicle::Classifier::new(&model), &data, None, rows, notices)
    });
}

#[test]
fn cost_models_answer_as_they_did() {
    assert_as_released("cost", |model, rows, notices| {
        let map = plan::read_map(&released("inputs/map.asc"), &Default::default(), notices)?;
        let poses = cost::read_poses(&released("inputs/poses.csv"), &Default::default())?;
        cost::write_predictions(&poses, &cost::predict(&cost::Model::load(model)?, &map, &poses, notices)?, rows)
    });
}
