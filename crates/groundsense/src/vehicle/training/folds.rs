//! Splits clips into folds of whole groups.

use std::collections::HashSet;

use groundsense_data::{Error, Notice, Result};
use groundsense_learn::Examples;
use groundsense_learn::scaling::Scaling;
use groundsense_learn::splits::{FOLDS, deal};

use super::dataset::{Clip, Dataset};
use crate::Observer;
use crate::input::{fixed_folds, spans};

pub struct Split<'a> {
    pub dataset: &'a Dataset,
    /// Each clip with its fold, counted from zero.
    pub clips: Vec<(&'a Clip, u32)>,
    /// The classes that lay in one group only. Their groups were cut into blocks.
    pub lone_classes: Vec<String>,
}

impl<'a> Split<'a> {
    /// The number of folds in which each class has a clip.
    fn spread(&self) -> Vec<u32> {
        let mut folds = vec![0_u32; self.dataset.classes.len()];
        self.clips.iter().for_each(|(clip, fold)| folds[clip.label as usize] |= 1 << fold);
        folds.into_iter().map(u32::count_ones).collect()
    }

    /// Deals whole groups into folds. Only a group that alone holds some class is cut into blocks.
    pub fn by_group(dataset: &'a Dataset, clips: Vec<&'a Clip>) -> Self {
        let classes = dataset.classes.len();
        let mut amounts = vec![vec![0.0; classes]; dataset.groups.len()];
        clips.iter().for_each(|clip| amounts[clip.group][clip.label as usize] += 1.0);
        let folds = deal(&amounts, FOLDS);
        let clips = clips.into_iter().map(|clip| (clip, folds[clip.group])).collect();
        let mut split = Self { dataset, clips, lone_classes: Vec::new() };
        let lone: Vec<usize> =
            split.spread().into_iter().enumerate().filter(|own| own.1 == 1).map(|own| own.0).collect();
        let is_cut = |clip: &Clip| lone.iter().any(|&class| amounts[clip.group][class] > 0.0);
        for class in 0..classes as u32 {
            let own: Vec<_> = split.clips.iter_mut().filter(|own| own.0.label == class && is_cut(own.0)).collect();
            let count = own.len();
            own.into_iter().enumerate().for_each(|(rank, own)| own.1 = (rank * FOLDS / count) as u32);
        }
        let used = split.clips.iter().fold(0_u32, |used, own| used | 1 << own.1);
        split.clips.iter_mut().for_each(|own| own.1 = (used & ((1 << own.1) - 1)).count_ones());
        Self { lone_classes: lone.iter().map(|&class| dataset.classes[class].clone()).collect(), ..split }
    }

    /// Splits all of `dataset` by group, and refuses data from which nothing can be learned and checked.
    fn checked(dataset: &'a Dataset) -> Result<Self> {
        let first = dataset.clips.first().ok_or_else(|| Error::new("no clip is labelled and long enough"))?;
        if let [only] = &dataset.classes[..] {
            let cause = format!("every label is {only:?}; training needs two classes or more");
            return Err(spans::error(&first.span, &first.name, cause));
        }
        let split = Self::by_group(dataset, dataset.clips.iter().collect());
        let Some(class) = split.spread().iter().position(|&folds| folds < 2) else { return Ok(split) };
        let cause = format!("class {:?} has fewer than two usable clips; is it misspelled?", dataset.classes[class]);
        let holder = dataset.clips.iter().find(|clip| clip.label as usize == class);
        Err(holder.map_or_else(|| Error::new(&cause), |clip| spans::error(&clip.span, &clip.name, &cause)))
    }

    /// By group, or where it `heeds_folds`, by the manifest's if it has any.
    pub fn of(dataset: &'a Dataset, heeds_folds: bool, observer: &dyn Observer) -> Result<Self> {
        let dealt = Self::checked(dataset)?;
        let rows = dataset.clips.iter().map(|clip| (&clip.span, &*clip.name, clip.group));
        let Some(folds) = fixed_folds::number(rows.filter(|_| heeds_folds))? else {
            if !dealt.lone_classes.is_empty() {
                observer.notice(Notice::Note(Error::new(format!(
                    "only one recording or group holds {}; it was held out in blocks, \
                     which scores higher than another day or site will",
                    dealt.lone_classes.join(", ")
                ))));
            }
            return Ok(dealt);
        };
        let split = Self { dataset, clips: dataset.clips.iter().zip(folds).collect(), lone_classes: Vec::new() };
        for (class, _) in split.spread().into_iter().enumerate().filter(|own| own.1 == 1) {
            let holder = dataset.clips.iter().filter(|clip| clip.label as usize == class).take(1);
            holder.for_each(|clip| {
                observer.notice(fixed_folds::lone_class(&dataset.classes[class], &clip.span, &clip.name))
            });
        }
        Ok(split)
    }

    pub fn fold_count(&self) -> u32 {
        self.clips.iter().map(|own| own.1 + 1).max().unwrap_or(0)
    }

    pub fn group_count(&self) -> usize {
        self.clips.iter().map(|own| own.0.group).collect::<HashSet<_>>().len()
    }

    /// How groups are held out, in words.
    pub fn describe(&self) -> String {
        let (groups, folds) = (self.group_count(), self.fold_count());
        match &self.lone_classes[..] {
            [] => format!("{groups} groups in {folds} folds, each group held out whole"),
            lone => format!(
                "{folds} folds; the only group of {} was held out in blocks, so expect less elsewhere",
                lone.join(", ")
            ),
        }
    }

    /// The scaled rows: first each clip's own, and then the copies, which share its fold.
    pub fn examples(&self) -> (Examples, Scaling) {
        let (dims, classes) = (self.dataset.dims(), self.dataset.classes.len());
        let mut examples = Examples { dims, classes, rows: Vec::new(), labels: Vec::new(), folds: Vec::new() };
        for copy in 0..self.clips.first().map_or(0, |own| own.0.rows.len() / dims) {
            for &(clip, fold) in &self.clips {
                examples.rows.extend(&clip.rows[copy * dims..][..dims]);
                examples.labels.push(clip.label);
                examples.folds.push(fold);
            }
        }
        for column in self.dataset.recipe.dims()..dims {
            let known = examples.rows[column..].iter().step_by(dims).filter(|value| value.is_finite());
            let mean = crate::scores::Spread::of(known.map(|&value| value.into())).unwrap_or_default().mean as f32;
            examples.rows[column..]
                .iter_mut()
                .step_by(dims)
                .filter(|value| !value.is_finite())
                .for_each(|value| *value = mean);
        }
        let mut scaling = Scaling::standard(&examples);
        // Lest a trigger's few values be drowned by the many of the sound.
        let emphasis = (self.dataset.recipe.dims() as f32 / 24.0).sqrt().max(1.0);
        scaling.gains[self.dataset.recipe.dims()..].iter_mut().for_each(|gain| *gain *= emphasis);
        scaling.scaler().apply(&mut examples.rows);
        (examples, scaling)
    }
}
