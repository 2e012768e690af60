//! The three jobs on simulated recordings, as a first look and a template.

use std::fs;
use std::path::{Path, PathBuf};

use groundsense_data::{Error, Result};
use groundsense_formats::output::{self, OutputFile};
use groundsense_formats::raster;

use crate::cost::{self, CostKind, MapOptions, Maps, Robot};
use crate::plan::{self, Picture, PlanOptions, Route, RouteFormat};
use crate::roadside::{self, CAR, MOTORCYCLE, Pass, RATE, TRUCK};
use crate::robots::{self, Machine, ROVER, WALKER};
use crate::rows::CsvRows;
use crate::simulate::{self, SURFACES};
use crate::terrain::{self, CsvAnswers, Evaluation, Model, TrainOptions};
use crate::vehicle::{self, Count, CountOptions};
use crate::{Data, Observer, report};

const README: &str = "\
Simulated recordings and their results, written by `groundsense demo`.

logs/<class>/    four runs on each surface
drive.csv        another drive, over all of them, with a stop
terrain.model    groundsense terrain train logs -o terrain.model
answers.csv      groundsense terrain classify terrain.model drive.csv -o answers.csv
report.html      groundsense terrain evaluate drive.csv --model terrain.model --report report.html

In roadside/:
clips/<class>/   twenty pass-bys of each kind
20240514_080000.wav   ten minutes of traffic, in stereo
truth.csv        the vehicles that are in it
vehicle.model    groundsense vehicle train clips -o vehicle.model
counts.csv, report.html
                 groundsense vehicle count 20240514_080000.wav --model vehicle.model --zone UTC --interval 1m
                     --truth truth.csv --report report.html -o counts.csv

In robots/:
field.tif        an elevation map
rover.csv        ten minutes of a rover's driving on it
walker.csv       half a minute of a smaller robot's, and walker_later.csv three minutes more
rover.model      groundsense cost train rover.csv --map field.tif --cost velocity --footprint 0.9x0.6 -o rover.model
walker.model     groundsense cost train walker.csv --map field.tif --cost velocity --footprint 0.5x0.4
                     --teacher rover.model -o walker.model
report.html      groundsense cost evaluate walker_later.csv --map field.tif --model walker.model --teacher rover.model
                     --report report.html
costs.png        groundsense cost map walker.model field.tif -o costs.png
route.png        groundsense plan field.tif --model walker.model --from 1,1 --to 19,19 -o route.png
";

/// What the demo made.
pub struct Demo {
    #[allow(missing_docs)]
    pub model: Model,
    /// The model's scores on a drive that it was not trained on.
    pub evaluation: Evaluation,
    /// Where the report is.
    pub report: PathBuf,
    /// The vehicles of a simulated roadside.
    pub count: Count,
    /// Where their report is.
    pub count_report: PathBuf,
    /// A simulated robot's costs, learned alone and with another robot as its teacher.
    pub cost: cost::Evaluation,
    /// Where their report is.
    pub cost_report: PathBuf,
    /// That robot's way across the map.
    pub route: Route,
}

fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| Error::in_file(path.display(), error))?;
    output::write(path, bytes.as_ref())
}

fn count_traffic(folder: &Path, observer: &dyn Observer) -> Result<Count> {
    for (seed, (kind, clip)) in
        (1..).zip([CAR, TRUCK, MOTORCYCLE].iter().flat_map(|kind| (1..=20).map(move |clip| (kind, clip))))
    {
        let sound = roadside::scene(&[Pass { is_rightward: clip % 2 == 0, ..kind.at(2.0) }], 4.0, seed);
        write(&folder.join("clips").join(kind.name).join(format!("{clip}.wav")), roadside::to_wav(&sound, RATE, 1))?;
    }
    let (passes, recording) = (roadside::traffic(600.0, 7.0, 0), folder.join("20240514_080000.wav"));
    write(&recording, roadside::to_wav(&roadside::stereo_scene(&passes, 600.0, 0), RATE, 2))?;
    let truth = passes.iter().map(|pass| format!("{:.1},{}\n", pass.time, pass.vehicle.name));
    write(&folder.join("truth.csv"), truth.fold("time,label\n".to_owned(), |text, row| text + &row))?;

    let clips = Data::open_sounds(&[folder.join("clips")], observer)?;
    let model = vehicle::train(&clips, &vehicle::TrainOptions::default(), observer)?;
    model.save(folder.join("vehicle.model"))?;
    let options = CountOptions {
        classifier: Some(vehicle::Classifier::new(&model)),
        clock: vehicle::Clock { start: None, zone: Some(jiff::tz::TimeZone::UTC) },
        interval: Some(60.0),
        truth: Some(folder.join("truth.csv")),
        for_report: true,
        ..CountOptions::default()
    };
    let (data, mut rows) =
        (Data::open_sounds(&[recording], observer)?, OutputFile::create(&folder.join("counts.csv"))?);
    let count = vehicle::count(&data, &options, &mut CsvRows::new(&mut rows), observer)?;
    rows.finish().map(|()| count)
}

/// A rover teaches a walker, which then maps its costs and plans a route.
fn teach_robots(folder: &Path, observer: &dyn Observer) -> Result<(cost::Evaluation, Route)> {
    let (mut field, map) = (robots::field(20.0, 1), folder.join("field.tif"));
    let drive = |machine: Machine, name: &str, runs, seed| {
        write(&folder.join(name), machine.drive(&field, runs, seed))?;
        Data::open(&[folder.join(name)], observer)
    };
    let (long, short, later) = (
        drive(ROVER, "rover.csv", 60, 1)?,
        drive(WALKER, "walker.csv", 3, 2)?,
        drive(WALKER, "walker_later.csv", 18, 3)?,
    );
    raster::write(&map, &field)?;
    let options = |machine: Machine| cost::TrainOptions {
        maps: Maps { shared: Some(map.clone()), ..Maps::default() },
        ..cost::TrainOptions::new(CostKind::Velocity, machine.footprint)
    };
    let rover = cost::train(&long, &options(ROVER), observer)?;
    rover.save(folder.join("rover.model"))?;
    let taught = cost::TrainOptions { teachers: vec![&rover], ..options(WALKER) };
    let walker = cost::train(&short, &taught, observer)?;
    walker.save(folder.join("walker.model"))?;

    let costs = cost::map(&walker, &mut field, &MapOptions::default(), observer)?.costs;
    cost::write_costs(&folder.join("costs.png"), &costs, None)?;
    let (robot, across) = (
        Robot::new(&walker, &field, observer)?,
        PlanOptions { from: [1.0; 2], to: [19.0; 2], ..PlanOptions::default() },
    );
    let route = plan::route(&mut field, Some(&robot), &across, observer)?;
    write(&folder.join("route.png"), route.to_bytes(RouteFormat::Png, &field, Picture::Heights)?)?;
    Ok((cost::evaluate(&later, &taught, observer)?, route))
}

/// Simulates recordings in `folder`, trains on them, classifies a drive, counts traffic, plans a route, and writes
/// reports.
///
/// `folder` must be new, empty, or an earlier demo's, so that nothing of the user's is overwritten.
pub fn demo(folder: &Path, observer: &dyn Observer) -> Result<Demo> {
    let is_a_demo =
        fs::read_to_string(folder.join("README.txt")).is_ok_and(|text| text.lines().next() == README.lines().next());
    if !is_a_demo && folder.read_dir().is_ok_and(|mut found| found.next().is_some()) {
        return Err(Error::in_file(folder.display(), "holds other files; give the demo a new or empty folder"));
    }
    write(&folder.join("README.txt"), README)?;
    for (seed, (surface, run)) in (1..).zip(SURFACES.iter().flat_map(|surface| (1..=4).map(move |run| (surface, run))))
    {
        let path = folder.join("logs").join(surface.name).join(format!("run{run}.csv"));
        write(&path, simulate::to_csv(&simulate::drive(&[surface.driven(40.0)], 100.0, seed), false))?;
    }
    let [asphalt, grass, gravel, sand] = SURFACES;
    let mut legs = vec![asphalt.driven(15.0), gravel.driven(12.0), gravel.parked(4.0), gravel.driven(8.0)];
    legs.extend([grass.driven(22.0), sand.driven(20.0), asphalt.driven(8.0), sand.driven(18.0)]);
    legs.extend([gravel.driven(6.0), grass.driven(20.0), asphalt.driven(12.0)]);
    write(&folder.join("drive.csv"), simulate::to_csv(&simulate::drive(&legs, 100.0, 0), true))?;

    let model = terrain::train(&Data::open(&[folder.join("logs")], observer)?, &TrainOptions::default(), observer)?;
    model.save(folder.join("terrain.model"))?;
    let drive = Data::open(&[folder.join("drive.csv")], observer)?;
    let mut answers = OutputFile::create(&folder.join("answers.csv"))?;
    terrain::classify(&model, &drive, &mut CsvAnswers::new(&model, &mut answers), observer)?;
    answers.finish()?;
    let (evaluation, report) = (terrain::evaluate_model(&model, &drive, observer)?, folder.join("report.html"));
    write(&report, report::evaluation_page(&evaluation))?;
    let (count, count_report) =
        (count_traffic(&folder.join("roadside"), observer)?, folder.join("roadside/report.html"));
    write(&count_report, report::vehicle::count_page(&count))?;
    let ((cost, route), cost_report) =
        (teach_robots(&folder.join("robots"), observer)?, folder.join("robots/report.html"));
    write(&cost_report, report::cost::evaluation_page(&cost))?;
    Ok(Demo { model, evaluation, report, count, count_report, cost, cost_report, route })
}
