/// Rows of features, each with a class and a fold.
#[derive(Clone, Debug)]
pub struct Examples {
    /// Features in a row.
    pub dims: usize,
    /// The number of classes. A class may have no rows.
    pub classes: usize,
    /// The rows, end to end.
    pub rows: Vec<f32>,
    /// Each row's class.
    pub labels: Vec<u32>,
    /// Each row's fold, counted from zero and below 32. Rows of one group share a fold.
    pub folds: Vec<u32>,
}

impl Examples {
    /// `rows` of `dims` features, all in one class and fold.
    pub fn unlabelled(dims: usize, rows: Vec<f32>) -> Self {
        let zeros = vec![0; rows.len() / dims.max(1)];
        Self { dims, classes: 1, rows, labels: zeros.clone(), folds: zeros }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// The features of one row.
    pub fn row(&self, index: usize) -> &[f32] {
        &self.rows[index * self.dims..][..self.dims]
    }

    /// Each row with its class.
    pub fn iter(&self) -> impl Iterator<Item = (&[f32], usize)> + Clone {
        self.rows.chunks_exact(self.dims).zip(self.labels.iter().map(|&label| label as usize))
    }

    /// The number of folds.
    pub fn fold_count(&self) -> usize {
        self.folds.iter().max().map_or(0, |&last| last as usize + 1)
    }

    /// `split`, if any row lies outside its fold.
    pub(crate) fn usable(&self, split: Option<u32>) -> Option<u32> {
        split.filter(|split| self.folds.iter().any(|fold| fold != split))
    }

    /// The number of rows of each class.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.classes];
        self.labels.iter().for_each(|&label| counts[label as usize] += 1);
        counts
    }

    /// The mean row of each class, end to end; zeros for a class without rows.
    pub fn class_means(&self) -> Vec<f64> {
        let (mut means, counts) = (vec![0.0; self.classes * self.dims], self.counts());
        for (row, class) in self.iter() {
            let share = 1.0 / counts[class] as f64;
            means[class * self.dims..].iter_mut().zip(row).for_each(|(mean, &value)| *mean += share * f64::from(value));
        }
        means
    }

    /// A copy of the rows for whose index `keep` holds.
    pub fn subset(&self, mut keep: impl FnMut(usize) -> bool) -> Self {
        let kept: Vec<usize> = (0..self.len()).filter(|&index| keep(index)).collect();
        let mut rows = Vec::with_capacity(kept.len() * self.dims);
        kept.iter().for_each(|&index| rows.extend_from_slice(self.row(index)));
        let pick = |values: &[u32]| kept.iter().map(|&index| values[index]).collect();
        Self { rows, labels: pick(&self.labels), folds: pick(&self.folds), ..*self }
    }

    /// About `most` rows at even steps, which drops overlapping neighbours first. A rare class keeps
    /// a few dozen rows whatever its share.
    pub fn thinned(&self, most: usize) -> std::borrow::Cow<'_, Self> {
        if self.len() <= most {
            return std::borrow::Cow::Borrowed(self);
        }
        let counts = self.counts();
        let mut seen = vec![0; self.classes];
        std::borrow::Cow::Owned(self.subset(|index| {
            let class = self.labels[index] as usize;
            let wanted = (counts[class] * most / self.len()).max(counts[class].min(40));
            seen[class] += 1;
            seen[class] * wanted / counts[class] > (seen[class] - 1) * wanted / counts[class]
        }))
    }
}
