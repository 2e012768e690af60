use std::fmt;

use groundsense_core::classify::Activation;

/// A kind of classifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The share of votes among the nearest rows.
    Knn,
    /// A probabilistic neural network: a Parzen estimate on unit-length rows.
    Pnn,
    /// A network with one hidden layer.
    Mlp,
    /// Gaussian-kernel machines, one for each pair of classes.
    Svm,
    /// An SVM fitted to each query's neighbours.
    SvmKnn,
    /// Independent Gaussian features.
    NaiveBayes,
    /// Gaussian classes with one covariance.
    Lda,
    /// Gaussian classes, each with its own covariance.
    Qda,
    /// Multinomial logistic regression.
    Logistic,
    /// Gradient-boosted trees.
    Boosted,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 10] = {
        use Kind::*;
        [Knn, Pnn, Mlp, Svm, SvmKnn, NaiveBayes, Lda, Qda, Logistic, Boosted]
    };

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        ["knn", "pnn", "mlp", "svm", "svm-knn", "naive-bayes", "lda", "qda", "logistic", "boosted"][self as usize]
    }

    /// The kind of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// The most rows that it is trained on. Beyond them its time or its size grows, and its accuracy hardly.
    pub fn most_rows(self) -> usize {
        match self {
            Self::Svm | Self::SvmKnn | Self::Knn | Self::Pnn => 8_000,
            Self::Boosted => 16_000,
            _ => usize::MAX,
        }
    }
}

/// How long and how fast a network learns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pace {
    /// Passes over the rows.
    pub epochs: Option<usize>,
    /// The peak learning rate.
    pub rate: Option<f32>,
}

impl Pace {
    /// Both follow from the size of the data.
    pub const USUAL: Self = Self { epochs: None, rate: None };
}

/// A classifier and its parameters.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Settings {
    Knn {
        k: usize,
    },
    Pnn {
        sigma: f32,
    },
    /// `dropout` is the share of inputs that each training step hides.
    Mlp {
        hidden: usize,
        activation: Activation,
        dropout: f32,
        pace: Pace,
    },
    /// The kernel is exp(-`gamma` * squared distance); with a `gamma` of zero, it is linear.
    Svm {
        c: f32,
        gamma: f32,
    },
    SvmKnn {
        k: usize,
        c: f32,
        gamma: f32,
    },
    /// `smoothing` times the mean variance is added to each variance.
    NaiveBayes {
        smoothing: f32,
    },
    /// `shrinkage` moves the covariance toward its mean variance times the identity.
    Lda {
        shrinkage: f32,
    },
    Qda {
        shrinkage: f32,
    },
    /// Minimises the mean log-loss plus `l2` / 2 times the squared weights.
    Logistic {
        l2: f32,
        pace: Pace,
    },
    /// Without a learning `rate`, it follows from the number of trees.
    Boosted {
        trees: usize,
        depth: usize,
        rate: Option<f32>,
    },
}

impl Settings {
    /// Its kind.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Knn { .. } => Kind::Knn,
            Self::Pnn { .. } => Kind::Pnn,
            Self::Mlp { .. } => Kind::Mlp,
            Self::Svm { .. } => Kind::Svm,
            Self::SvmKnn { .. } => Kind::SvmKnn,
            Self::NaiveBayes { .. } => Kind::NaiveBayes,
            Self::Lda { .. } => Kind::Lda,
            Self::Qda { .. } => Kind::Qda,
            Self::Logistic { .. } => Kind::Logistic,
            Self::Boosted { .. } => Kind::Boosted,
        }
    }
}

/// The parameters, for people.
impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Knn { k } => write!(f, "k={k}"),
            Self::Pnn { sigma } => write!(f, "sigma={sigma:.2}"),
            Self::Mlp { hidden, activation: Activation::Tanh, .. } => write!(f, "hidden={hidden} tanh"),
            Self::Mlp { hidden, activation: Activation::Gaussian, .. } => write!(f, "hidden={hidden} gaussian"),
            Self::Mlp { hidden, dropout, .. } => write!(f, "hidden={hidden} relu dropout={dropout}"),
            Self::Svm { c, gamma: 0.0 } => write!(f, "C={c:.2} linear"),
            Self::Svm { c, gamma } => write!(f, "C={c:.2} gamma={gamma:.4}"),
            Self::SvmKnn { k, c, gamma } => write!(f, "k={k} C={c:.2} gamma={gamma:.4}"),
            Self::NaiveBayes { smoothing } => write!(f, "smoothing={smoothing}"),
            Self::Lda { shrinkage } | Self::Qda { shrinkage } => write!(f, "shrinkage={shrinkage}"),
            Self::Logistic { l2, .. } => write!(f, "l2={l2}"),
            Self::Boosted { trees, depth, .. } => write!(f, "trees={trees} depth={depth}"),
        }
    }
}
