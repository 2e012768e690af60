//! Labelled clips as rows of features.

use std::collections::HashMap;

use groundsense_core::model::MAX_COLUMNS;
use groundsense_core::sound::{LONGEST_WINDOW, RATE, Recipe, SHORTEST_WINDOW};
use groundsense_data::{Error, Notice, Result, Span, label_key};
use groundsense_learn::Random;
use groundsense_learn::scores::quantile;
use rand::SeedableRng;

use super::augment::Augmenter;
use crate::input::classes::Classes;
use crate::vehicle::naming::classifier::check_rate;
use crate::vehicle::sounds::cutting::Cut;
use crate::vehicle::sounds::stretches::{Stretch, Stretches};
use crate::vehicle::{Classifier, Counter, Preset, TrainOptions, TriggerFile};
use crate::{Data, Observer};

/// The clips of each class whose sound is kept, to time the features on.
const KEPT_SOUNDS: usize = 50;

pub struct Clip {
    /// Its recording, as the user named it.
    pub name: String,
    pub span: Span,
    /// The seconds from the recording's start to its middle, if it is a part.
    pub time: Option<f64>,
    pub label: u32,
    pub group: usize,
    pub fingerprint: u32,
    /// Its features and its trigger's values, and then those of each altered copy.
    pub rows: Vec<f32>,
    /// Empty for most.
    pub sound: Vec<f32>,
}

pub struct Dataset {
    pub recipe: Recipe,
    pub classes: Vec<String>,
    /// The names of a trigger's values.
    pub columns: Vec<String>,
    pub groups: Vec<String>,
    pub clips: Vec<Clip>,
}

/// Opens `data`, and leaves out what has no label yet, or one that begins with a question mark.
fn open_labelled(
    data: &Data,
    triggers: Option<&TriggerFile>,
    classifier: Option<&Classifier<'_>>,
    observer: &dyn Observer,
) -> Result<Stretches> {
    let mut stretches = Stretches::open(data, true, triggers, classifier.map(Classifier::model), observer)?;
    let is_open =
        |own: &mut Stretch| own.span.label.as_ref().is_none_or(|label| label.is_empty() || label.starts_with('?'));
    let open: Vec<Stretch> =
        stretches.by_recording.iter_mut().flat_map(|own| own.extract_if(.., is_open).collect::<Vec<_>>()).collect();
    match open.iter().min_by_key(|own| own.place) {
        Some(first) if stretches.by_recording.iter().all(Vec::is_empty) => Err(first.error(
            "no clip has a label; give labels in a manifest or in an Audacity label file beside each recording, \
             or put the clips in a folder for each class and name the folder above",
        )),
        Some(first) => {
            observer.notice(Notice::Note(
                first.error(format!("clips without a label were left out: {}, the first here", open.len())),
            ));
            Ok(stretches)
        }
        None => Ok(stretches),
    }
}

/// A window and a bandwidth that the clips of every class have, so that neither gives a class away.
fn common_recipe(stretches: &Stretches, options: &TrainOptions, observer: &dyn Observer) -> Recipe {
    let recordings =
        || stretches.timeline.recordings.iter().zip(&stretches.by_recording).filter(|own| !own.1.is_empty());
    let mut lengths = HashMap::<_, Vec<f32>>::new();
    for (recording, stretch) in recordings().flat_map(|(recording, own)| own.iter().map(move |own| (recording, own))) {
        let seconds = stretch.seconds.end.min(recording.seconds().unwrap_or(f64::MAX)) - stretch.seconds.start;
        let samples =
            Some((seconds * f64::from(RATE)).round() as f32).filter(|&samples| samples >= SHORTEST_WINDOW as f32);
        lengths.entry(stretch.span.label.as_deref().map(label_key)).or_default().extend(samples);
    }
    let usual = lengths.into_values().filter_map(|own| quantile(own, 0.1)).fold(f32::MAX, f32::min);
    let window = options.window.map_or(usual as usize, |seconds| (seconds * f64::from(RATE)) as usize);
    let usable = recordings().map(|own| own.0).filter(|own| own.info.rate >= Counter::LEAST_RATE);
    let slowest =
        usable.min_by_key(|own| own.info.rate).filter(|own| own.info.rate < RATE && options.model_rate.is_none());
    if let Some(slowest) = slowest {
        let cause = format!(
            "its rate is {} Hz, so the model reads no more than that holds; --model-rate chooses",
            slowest.info.rate
        );
        observer.notice(Notice::Note(slowest.error(cause)));
    }
    let rate = options.model_rate.or(slowest.map(|own| own.info.rate)).unwrap_or(RATE);
    Recipe::Spectral { window: window.clamp(SHORTEST_WINDOW, LONGEST_WINDOW), bins: Recipe::bins_at(rate) }
}

impl Dataset {
    /// Reads `data` for a new model.
    pub fn load(data: &Data, options: &TrainOptions, observer: &dyn Observer) -> Result<Self> {
        options.check()?;
        let stretches = open_labelled(data, options.triggers.as_ref(), None, observer)?;
        let columns = stretches.triggers.as_ref().map(|own| own.columns.clone()).unwrap_or_default();
        if let Some(file) = options.triggers.as_ref().filter(|_| !(1..=MAX_COLUMNS).contains(&columns.len())) {
            let cause = format!("has {} columns of measures; training takes 1 to {MAX_COLUMNS}", columns.len());
            return Err(Error::in_file(file.path.display(), cause));
        }
        let recipe =
            if options.preset == Preset::Paper { Recipe::Paper } else { common_recipe(&stretches, options, observer) };
        let empty = Self { recipe, classes: Vec::new(), columns, groups: Vec::new(), clips: Vec::new() };
        empty.fill(&stretches, data, None, options.seed, observer)
    }

    /// Reads `data` as `classifier` would.
    pub fn load_for(
        classifier: &Classifier<'_>,
        data: &Data,
        triggers: Option<&TriggerFile>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (model, owned) = (classifier.model(), |names: Vec<&str>| names.into_iter().map(str::to_owned).collect());
        let (classes, columns) = (owned(model.classes()), owned(model.columns()));
        let empty = Self { recipe: classifier.recipe(), classes, columns, groups: Vec::new(), clips: Vec::new() };
        empty.fill(&open_labelled(data, triggers, Some(classifier), observer)?, data, Some(classifier), 0, observer)
    }

    fn fill(
        mut self,
        stretches: &Stretches,
        data: &Data,
        classifier: Option<&Classifier<'_>>,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let all = || stretches.by_recording.iter().flatten();
        let labels = all().filter_map(|own| Some((own.span.label.as_ref()?, &own.span, &own.name)));
        // Rows of unreadable files count too, so that a class cannot vanish with its files.
        let classes =
            Classes::gather(&self.classes, labels.chain(data.labels().filter(|own| !own.0.starts_with('?'))))?;
        let label_of =
            |own: &Stretch| own.span.label.as_deref().and_then(|label| classes.number(label)).map_or(0, u32::from);
        let mut places = HashMap::<_, Vec<_>>::new();
        all().for_each(|own| places.entry(label_of(own)).or_default().push(own.place));
        places.values_mut().for_each(|own| own.truncate(KEPT_SOUNDS));

        // More copies gain nothing that can be measured.
        let copies = match all().count() {
            ..250 => 8,
            250..10_000 => 3,
            _ => 1,
        };
        let recipe = self.recipe;
        let augmenter = if let (Recipe::Spectral { bins, .. }, None) = (recipe, classifier) {
            Some(Augmenter::new(bins))
        } else {
            None
        };
        let measure = |scratch: &mut Vec<f32>, _, stretch: &Stretch, cut: &Cut, values: &[f32]| {
            let (fingerprint, mut rows) = (crc32fast::hash(bytemuck::cast_slice(cut.window())), Vec::new());
            let values = (0..self.columns.len()).map(|column| values.get(column).copied().unwrap_or(f32::NAN));
            let mut keep = |features: &[f32]| rows.extend(features.iter().copied().chain(values.clone()));
            if let Some(augmenter) = &augmenter {
                // The seed of a clip's copies is not its sound, so that its loudness cannot matter.
                let place = (stretch.place.0 as u64) << 24 | stretch.place.1 as u64;
                augmenter.features(
                    cut,
                    copies,
                    &mut Random::seed_from_u64(place ^ seed.rotate_right(16)),
                    scratch,
                    keep,
                );
            } else {
                let mut features = vec![0.0; recipe.dims()];
                recipe.extract(cut.window(), classifier.and_then(Classifier::background), &mut features, scratch);
                keep(&features);
            }
            let sound =
                if places[&label_of(stretch)].contains(&stretch.place) { cut.window().to_vec() } else { Vec::new() };
            let (name, span, time) =
                (stretch.name.clone(), stretch.span.clone(), stretch.is_part().then_some(cut.time));
            Clip { name, span, time, label: label_of(stretch), group: 0, fingerprint, rows, sound }
        };
        let scratch = || vec![0.0; recipe.scratch_len()];
        let clips = stretches.map(recipe.window(), |rate| check_rate(recipe, rate), scratch, measure, observer)?;
        self.clips = clips.into_iter().map(|own| own.1).collect();
        self.classes = classes.names();
        self.assign_groups(observer);
        Ok(self)
    }

    /// A clip that has been met before joins the group of the first, unless the manifest fixes its fold.
    fn assign_groups(&mut self, observer: &dyn Observer) {
        let (mut by_key, mut by_sound, mut repeats) = (HashMap::new(), HashMap::new(), Vec::new());
        for clip in &mut self.clips {
            let key = clip.span.group.as_deref().map(label_key).ok_or_else(|| clip.name.clone());
            clip.group = *by_key.entry(key).or_insert_with(|| {
                self.groups.push(clip.span.group.clone().unwrap_or_else(|| clip.name.clone()));
                self.groups.len() - 1
            });
            let first = *by_sound.entry(clip.fingerprint).or_insert(clip.group);
            if first != clip.group && clip.span.fold.is_none() {
                clip.group = first;
                repeats.push(&clip.name);
            }
        }
        if let Some(first) = repeats.first() {
            let cause = format!(
                "clips that repeat another group's sound were put in that group: {}, the first here",
                repeats.len()
            );
            observer.notice(Notice::Note(Error::in_file(first, cause)));
        }
    }

    /// Values in a row.
    pub fn dims(&self) -> usize {
        self.recipe.dims() + self.columns.len()
    }
}
