//! Clouds and scans in files of their own.

use std::collections::HashSet;

use groundsense_data::{Error, Notice, Result, Trail};
use groundsense_formats::cloud::CloudReader;
use groundsense_formats::cloud::scans::Scan;
use groundsense_navigate::elevation::Rig;

use super::input::{Input, Station, Take, Tally};
use super::placing::{self, Placed};
use crate::{Data, Observer};

pub struct Files<'a> {
    placed: Vec<Placed<'a>>,
    rig: Rig,
    trail: Option<Trail>,
}

impl<'a> Files<'a> {
    pub fn new(scans: &'a [Scan], trail: Option<Trail>, rig: Rig, observer: &dyn Observer) -> Result<Self> {
        let placed = match &trail {
            Some(trail) => placing::place(scans, trail, observer)?,
            None => scans.iter().map(|scan| Placed { path: &scan.path, taken: None }).collect(),
        };
        Ok(Self { placed, rig, trail })
    }
}

impl Input for Files<'_> {
    fn count(&self) -> usize {
        self.placed.len()
    }

    fn trail(&self) -> Option<&Trail> {
        self.trail.as_ref()
    }

    fn read(&self, observer: &dyn Observer, take: Take<'_>) -> Result<Tally> {
        let (mut tally, mut failures, mut noted) = (Tally::default(), Vec::new(), HashSet::new());
        let (mut block, mut next) = (Vec::new(), Vec::new());
        for (number, cloud) in self.placed.iter().enumerate() {
            let Ok(mut reader) = CloudReader::open(cloud.path).map_err(|error| failures.push(error)) else { continue };
            if let Some((own, others)) = reader.epsg().zip(tally.epsg).filter(|(own, others)| own != others) {
                return Err(Error::in_file(
                    cloud.path.display(),
                    format!("is in EPSG:{own}, and others in EPSG:{others}"),
                ));
            }
            (tally.epsg, tally.clouds) = (tally.epsg.or(reader.epsg()), tally.clouds + 1);
            let station = cloud.taken.map(|(run, robot)| Station { run, robot, sensor: self.rig.sensor(&robot) });
            let mut has_more = reader.next_block(&mut block);
            while has_more {
                let work = || {
                    tally.robot_points +=
                        station.as_ref().map_or(0, |own| self.rig.place(|_| &own.robot, &mut block)) as u64;
                    take(number, station, &mut block)
                };
                let taken;
                (taken, has_more) = rayon::join(work, || reader.next_block(&mut next));
                taken?;
                std::mem::swap(&mut block, &mut next);
            }
            // A thousand scans of one make would give a thousand equal notes.
            let is_news = |notice: &Notice| !matches!(notice, Notice::Note(note) if !noted.insert(note.cause.clone()));
            reader.finish().into_iter().filter(is_news).for_each(|notice| observer.notice(notice));
        }
        Data::report_failures(failures, self.placed.len(), observer).map(|()| tally)
    }
}
