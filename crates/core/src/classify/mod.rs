//! From rows of features to each class's probability.
//!
//! A [`Scaler`] standardises the rows, each [`Classifier`] of a [`Blend`] gives posteriors, and the
//! blend joins and calibrates them.

mod blend;
mod boosted;
mod gaussian;
mod neighbours;
mod network;
mod novelty;
mod scaler;
pub mod svm;
mod svm_knn;

pub use blend::{Blend, MAX_MEMBERS};
pub use boosted::{LEAF, Node};
pub use network::Activation;
pub use novelty::Novelty;
pub use scaler::Scaler;

use crate::model::{ModelError, Reader};

/// The first word of a stored classifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Tag {
    Knn = 1,
    Pnn,
    /// An MLP, or with one layer, logistic regression or LDA.
    Network,
    Svm,
    SvmKnn,
    NaiveBayes,
    Qda,
    Boosted,
}

#[derive(Clone, Copy)]
enum Kind<'a> {
    Knn(neighbours::Knn<'a>),
    Pnn(neighbours::Pnn<'a>),
    Network(network::Network<'a>),
    Svm(svm::Svm<'a>),
    SvmKnn(svm_knn::SvmKnn<'a>),
    NaiveBayes(gaussian::NaiveBayes<'a>),
    Qda(gaussian::Qda<'a>),
    Boosted(boosted::Boosted<'a>),
}

/// The size of a classifier's input and output.
#[derive(Clone, Copy)]
struct Shape {
    dims: usize,
    classes: usize,
}

/// What each kind of classifier does.
trait Predict {
    fn scratch_len(&self, shape: Shape, rows: usize) -> usize;
    fn posteriors(&self, shape: Shape, rows: &[f32], out: &mut [f32], scratch: &mut [f32]);
}

/// Any fitted classifier, read in place.
#[derive(Clone, Copy)]
pub struct Classifier<'a> {
    shape: Shape,
    kind: Kind<'a>,
}

impl<'a> Classifier<'a> {
    /// Checks and reads a classifier of `classes` classes over rows of `dims` features.
    pub fn read(reader: &mut Reader<'a>, dims: usize, classes: usize) -> Result<Self, ModelError> {
        let (shape, tag) = (Shape { dims, classes }, reader.count()?);
        let is = |known: Tag| tag == known as usize;
        let kind = match () {
            () if !cfg!(feature = "neighbours") && [Tag::Knn, Tag::Pnn, Tag::SvmKnn].into_iter().any(is) => {
                return Err(ModelError::LeftOut);
            }
            () if is(Tag::Knn) => Kind::Knn(neighbours::Knn::read(reader, shape)?),
            () if is(Tag::Pnn) => Kind::Pnn(neighbours::Pnn::read(reader, shape)?),
            () if is(Tag::Network) => Kind::Network(network::Network::read(reader, shape)?),
            () if is(Tag::Svm) => Kind::Svm(svm::Svm::read(reader, shape)?),
            () if is(Tag::SvmKnn) => Kind::SvmKnn(svm_knn::SvmKnn::read(reader, shape)?),
            () if is(Tag::NaiveBayes) => Kind::NaiveBayes(gaussian::NaiveBayes::read(reader, shape)?),
            () if is(Tag::Qda) => Kind::Qda(gaussian::Qda::read(reader, shape)?),
            () if is(Tag::Boosted) => Kind::Boosted(boosted::Boosted::read(reader, shape)?),
            () => return Err(ModelError::Malformed("kind of classifier")),
        };
        Ok(Self { shape, kind })
    }

    /// Whether it needs the feature `neighbours`.
    fn searches_neighbours(&self) -> bool {
        matches!(self.kind, Kind::Knn(_) | Kind::Pnn(_) | Kind::SvmKnn(_))
    }

    fn predictor(&self) -> &dyn Predict {
        match &self.kind {
            _ if !cfg!(feature = "neighbours") && self.searches_neighbours() => unreachable!("refused when read"),
            Kind::Knn(kind) => kind,
            Kind::Pnn(kind) => kind,
            Kind::Network(kind) => kind,
            Kind::Svm(kind) => kind,
            Kind::SvmKnn(kind) => kind,
            Kind::NaiveBayes(kind) => kind,
            Kind::Qda(kind) => kind,
            Kind::Boosted(kind) => kind,
        }
    }

    /// The scratch that [`Self::posteriors`] needs for this many rows at once.
    pub fn scratch_len(&self, rows: usize) -> usize {
        self.predictor().scratch_len(self.shape, rows)
    }

    /// Writes a row of probabilities for each row of features.
    pub fn posteriors(&self, rows: &[f32], out: &mut [f32], scratch: &mut [f32]) {
        self.predictor().posteriors(self.shape, rows, out, scratch);
    }
}
