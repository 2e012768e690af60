//! Splits a data set into folds of whole groups, and its folds into windows.

use std::collections::HashMap;
use std::ops::Range;

use groundsense_data::{Error, Result};
use groundsense_learn::path::stretches;
use groundsense_learn::splits::{FOLDS, deal};

use super::Dataset;
use super::pieces::Piece;
use crate::Observer;
use crate::input::{fixed_folds, spans};

/// Frames of one piece that lie in one fold.
#[derive(Clone)]
pub struct Slice<'a> {
    pub piece: &'a Piece,
    pub range: Range<usize>,
    pub fold: u32,
}

/// A window of frames, labelled by its middle.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    pub frames: &'a [f32],
    /// Its first frame, among those that it was cut from.
    pub start: usize,
    pub label: u32,
    pub fold: u32,
}

impl<'a> Slice<'a> {
    pub fn whole(piece: &'a Piece) -> Self {
        Self { piece, range: 0..piece.labels.len(), fold: 0 }
    }

    pub fn labels(&self) -> &'a [u8] {
        &self.piece.labels[self.range.clone()]
    }

    pub fn frames(&self) -> &'a [f32] {
        let width = self.piece.frames.len() / self.piece.labels.len();
        &self.piece.frames[self.range.start * width..self.range.end * width]
    }

    /// The frames in `range`, counted from this slice's first.
    pub fn part(&self, range: Range<usize>) -> Self {
        Self { range: self.range.start + range.start..self.range.start + range.end, ..*self }
    }

    /// Its stretches of one class each.
    pub fn stretches(&self) -> impl Iterator<Item = Self> {
        stretches(self.labels()).map(|range| self.part(range))
    }

    pub fn windows(&self, len: usize, stride: usize) -> impl Iterator<Item = Window<'a>> + use<'a> {
        windows(self.frames(), self.labels(), len, stride, self.fold)
    }

    /// As [`Self::windows`], but a class that the stride would miss gets one still.
    pub fn windows_of_every_class(&self, len: usize, stride: usize) -> Vec<Window<'a>> {
        let mut all: Vec<_> = self.windows(len, stride).collect();
        let mut seen = all.iter().fold(0_u64, |seen, window| seen | 1 << window.label);
        if self.labels().iter().any(|&label| seen >> label & 1 == 0) {
            for window in self.windows(len, 1) {
                all.extend((seen >> window.label & 1 == 0).then_some(window));
                seen |= 1 << window.label;
            }
        }
        all
    }
}

/// A window of `len` frames every `stride` frames.
pub fn windows<'a>(
    frames: &'a [f32],
    labels: &'a [u8],
    len: usize,
    stride: usize,
    fold: u32,
) -> impl Iterator<Item = Window<'a>> {
    let width = frames.len() / labels.len().max(1);
    let window = move |start: usize| Window {
        frames: &frames[start * width..][..len * width],
        start,
        label: labels[start + len / 2].into(),
        fold,
    };
    (0..(labels.len() + 1).saturating_sub(len)).step_by(stride).map(window)
}

/// Slices in folds, numbered from zero.
pub struct Split<'a> {
    pub slices: Vec<Slice<'a>>,
    /// The classes that lay in one group only. Their groups were cut into blocks.
    pub lone_classes: Vec<usize>,
}

/// How many windows of each class `slices` can give.
fn amounts<'a>(slices: impl Iterator<Item = &'a Slice<'a>>, dataset: &Dataset) -> Vec<f64> {
    let mut amounts = vec![0.0; dataset.classes.len()];
    for slice in slices.filter(|slice| slice.range.len() >= dataset.window) {
        let middles = slice.part(dataset.window / 2..slice.range.len() + 1 - dataset.window.div_ceil(2));
        middles.labels().chunk_by(|a, b| a == b).for_each(|own| amounts[usize::from(own[0])] += own.len() as f64);
    }
    amounts
}

/// The number of folds in which each class has a window.
fn spread(slices: &[Slice<'_>], dataset: &Dataset) -> Vec<usize> {
    let by_fold: Vec<_> = (0..=slices.iter().map(|slice| slice.fold).max().unwrap_or(0))
        .map(|fold| amounts(slices.iter().filter(|own| own.fold == fold), dataset))
        .collect();
    (0..dataset.classes.len()).map(|class| by_fold.iter().filter(|amounts| amounts[class] > 0.0).count()).collect()
}

/// Cuts the slices of each `key`, in time order, into a block for each fold. Half a window is dropped
/// where two blocks touch, so that neighbouring moments do not lie on both sides of a split.
fn blocks<'a>(slices: &[Slice<'a>], window: usize, key: impl Fn(&Slice<'_>) -> usize) -> Vec<Slice<'a>> {
    let (mut totals, mut passed, mut cut) = (HashMap::new(), HashMap::new(), Vec::<Slice<'a>>::new());
    slices.iter().for_each(|slice| *totals.entry(key(slice)).or_insert(0) += slice.range.len());
    for slice in slices {
        let (total, passed) = (totals[&key(slice)], passed.entry(key(slice)).or_insert(0));
        let size = total.div_ceil((total / (3 * window)).clamp(2, FOLDS));
        let mut start = 0;
        while start < slice.range.len() {
            let len = (size - *passed % size).min(slice.range.len() - start);
            let mut block = Slice { fold: (*passed / size) as u32, ..slice.part(start..start + len) };
            match cut
                .last_mut()
                .filter(|last| std::ptr::eq(last.piece, block.piece) && last.range.end == block.range.start)
            {
                Some(last) if last.fold == block.fold => last.range.end = block.range.end,
                touching => {
                    block.range.start += touching.map_or(0, |_| (window / 2).min(len));
                    cut.push(block);
                }
            }
            (start, *passed) = (start + len, *passed + len);
        }
    }
    cut.retain(|block| block.range.len() >= window);
    cut
}

impl<'a> Split<'a> {
    /// Deals whole groups into folds. Only a group that alone holds some class is cut into blocks.
    pub fn by_group(mut slices: Vec<Slice<'a>>, dataset: &Dataset) -> Self {
        let mut members = vec![Vec::new(); slices.iter().map(|slice| slice.piece.group + 1).max().unwrap_or(0)];
        slices.iter().for_each(|slice| members[slice.piece.group].push(slice));
        let by_group: Vec<_> = members.into_iter().map(|own| amounts(own.into_iter(), dataset)).collect();
        let folds = deal(&by_group, FOLDS);
        slices.iter_mut().for_each(|slice| slice.fold = folds[slice.piece.group]);
        let lone_classes: Vec<usize> =
            spread(&slices, dataset).into_iter().enumerate().filter(|own| own.1 == 1).map(|own| own.0).collect();
        let holds_lone = |slice: &Slice<'_>| lone_classes.iter().any(|&class| by_group[slice.piece.group][class] > 0.0);
        let (lone, whole): (Vec<_>, Vec<_>) = slices.into_iter().partition(holds_lone);

        // Blocks of time keep the changes of terrain, but serve only where each class comes more than once.
        let mut slices = [whole.clone(), blocks(&lone, dataset.window, |slice| slice.piece.group)].concat();
        let reached = spread(&slices, dataset);
        if lone_classes.iter().any(|&class| reached[class] < 4) {
            let stretches: Vec<_> = lone.iter().flat_map(Slice::stretches).collect();
            let by_class = [whole, blocks(&stretches, dataset.window, |slice| slice.labels()[0].into())].concat();
            let least = |spread: &[usize]| lone_classes.iter().map(|&class| spread[class]).min();
            if least(&spread(&by_class, dataset)) >= least(&reached) {
                slices = by_class;
            }
        }
        let mut used: Vec<u32> = slices.iter().map(|slice| slice.fold).collect();
        used.sort_unstable();
        used.dedup();
        slices.iter_mut().for_each(|slice| slice.fold = used.partition_point(|&fold| fold < slice.fold) as u32);
        Self { slices, lone_classes }
    }

    /// Splits all of `dataset` by group, and refuses data from which nothing can be learned and checked.
    pub fn of(dataset: &'a Dataset) -> Result<Self> {
        let seconds = dataset.window as f64 / dataset.rate;
        let first = dataset
            .pieces
            .first()
            .ok_or_else(|| Error::new(format!("no recording holds a labelled window of {seconds:.2} s")))?;
        if let [only] = &dataset.classes[..] {
            return Err(spans::error(
                &first.span,
                &first.name,
                format!("every label is {only:?}; training needs two classes or more"),
            ));
        }
        let split = Self::by_group(dataset.pieces.iter().map(Slice::whole).collect(), dataset);
        let Some(class) = spread(&split.slices, dataset).iter().position(|&folds| folds < 2) else { return Ok(split) };
        let cause = format!(
            "class {:?} has too little usable data; it needs at least {:.1} s",
            dataset.classes[class],
            3.0 * seconds
        );
        let holder = dataset.pieces.iter().find(|piece| piece.labels.contains(&(class as u8)));
        Err(holder.map_or_else(|| Error::new(&cause), |piece| Error::in_file(&piece.name, &cause)))
    }

    /// The manifest's folds, if it has any; else as [`Self::of`].
    pub fn fixed_or_by_group(dataset: &'a Dataset, observer: &dyn Observer) -> Result<Self> {
        let dealt = Self::of(dataset)?;
        let rows = dataset.pieces.iter().map(|piece| (&piece.span, &*piece.name, piece.group));
        let Some(folds) = fixed_folds::number(rows)? else { return Ok(dealt) };
        let slices: Vec<_> =
            dataset.pieces.iter().zip(folds).map(|(piece, fold)| Slice { fold, ..Slice::whole(piece) }).collect();
        if let Some(class) = spread(&slices, dataset).iter().position(|&folds| folds == 1)
            && let Some(Slice { piece, .. }) = slices.iter().find(|own| own.labels().contains(&(class as u8)))
        {
            observer.notice(fixed_folds::lone_class(&dataset.classes[class], &piece.span, &piece.name));
        }
        Ok(Self { slices, lone_classes: Vec::new() })
    }

    pub fn fold_count(&self) -> usize {
        self.slices.iter().map(|slice| slice.fold as usize + 1).max().unwrap_or(0)
    }

    /// The slices that are in `fold`, and those that are not.
    pub fn part(&self, fold: usize) -> (Vec<Slice<'a>>, Vec<Slice<'a>>) {
        self.slices.iter().cloned().partition(|slice| slice.fold as usize == fold)
    }

    pub fn frame_count(&self) -> usize {
        self.slices.iter().map(|slice| slice.range.len()).sum()
    }

    pub fn group_count(&self) -> usize {
        self.slices.iter().map(|slice| slice.piece.group).collect::<std::collections::HashSet<_>>().len()
    }

    pub fn lone_class_names(&self, dataset: &Dataset) -> Vec<String> {
        self.lone_classes.iter().map(|&class| dataset.classes[class].clone()).collect()
    }

    /// Windows of `len` frames, about one every `stride` frames, slice by slice.
    pub fn windows(&self, len: usize, stride: usize) -> Vec<Window<'a>> {
        self.slices.iter().flat_map(|slice| slice.windows_of_every_class(len, stride)).collect()
    }
}
