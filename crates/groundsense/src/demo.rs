//! The whole terrain job on simulated recordings, as a first look and a template.

use std::fs;
use std::path::{Path, PathBuf};

use groundsense_data::{Error, Result};
use groundsense_formats::output::{self, OutputFile};

use crate::simulate::{self, SURFACES};
use crate::terrain::{self, CsvAnswers, Evaluation, Model, TrainOptions};
use crate::{Data, Observer, report};

const README: &str = "\
Simulated recordings and their results, written by `groundsense demo`.

logs/<class>/    four runs on each surface
drive.csv        another drive, over all of them, with a stop
terrain.model    groundsense terrain train logs -o terrain.model
answers.csv      groundsense terrain classify terrain.model drive.csv -o answers.csv
report.html      groundsense terrain evaluate drive.csv --model terrain.model --report report.html
";

/// What the demo made.
pub struct Demo {
    #[allow(missing_docs)]
    pub model: Model,
    /// The model's scores on a drive that it was not trained on.
    pub evaluation: Evaluation,
    /// Where the report is.
    pub report: PathBuf,
}

/// Simulates recordings in `folder`, trains on them, classifies a drive, and writes a report.
///
/// `folder` must be new, empty, or an earlier demo's, so that nothing of the user's is overwritten.
pub fn demo(folder: &Path, observer: &dyn Observer) -> Result<Demo> {
    let is_a_demo =
        fs::read_to_string(folder.join("README.txt")).is_ok_and(|text| text.lines().next() == README.lines().next());
    if !is_a_demo && folder.read_dir().is_ok_and(|mut found| found.next().is_some()) {
        return Err(Error::in_file(folder.display(), "holds other files; give the demo a new or empty folder"));
    }
    let write = |path: &Path, text: &str| {
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| Error::in_file(path.display(), error))?;
        output::write(path, text.as_bytes())
    };
    write(&folder.join("README.txt"), README)?;
    for (seed, (surface, run)) in (1..).zip(SURFACES.iter().flat_map(|surface| (1..=4).map(move |run| (surface, run))))
    {
        let path = folder.join("logs").join(surface.name).join(format!("run{run}.csv"));
        write(&path, &simulate::to_csv(&simulate::drive(&[surface.driven(40.0)], 100.0, seed), false))?;
    }
    let [asphalt, grass, gravel, sand] = SURFACES;
    let mut legs = vec![asphalt.driven(15.0), gravel.driven(12.0), gravel.parked(4.0), gravel.driven(8.0)];
    legs.extend([grass.driven(22.0), sand.driven(20.0), asphalt.driven(8.0), sand.driven(18.0)]);
    legs.extend([gravel.driven(6.0), grass.driven(20.0), asphalt.driven(12.0)]);
    write(&folder.join("drive.csv"), &simulate::to_csv(&simulate::drive(&legs, 100.0, 0), true))?;

    let model = terrain::train(&Data::open(&[folder.join("logs")], observer)?, &TrainOptions::default(), observer)?;
    model.save(folder.join("terrain.model"))?;
    let drive = Data::open(&[folder.join("drive.csv")], observer)?;
    let mut answers = OutputFile::create(&folder.join("answers.csv"))?;
    terrain::classify(&model, &drive, &mut CsvAnswers::new(&model, &mut answers), observer)?;
    answers.finish()?;
    let (evaluation, report) = (terrain::evaluate_model(&model, &drive, observer)?, folder.join("report.html"));
    write(&report, &report::evaluation_page(&evaluation))?;
    Ok(Demo { model, evaluation, report })
}
