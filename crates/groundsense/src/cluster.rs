//! Spreads a job's recordings or candidates over other processes.
//!
//! Every process runs the same job up to the point where its units of work are known. There, the leader hands them
//! out, and each worker does its share and ends. The leader goes on as if it had done them all, so the result is one
//! process's.

use groundsense_data::{Error, Notice, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Notices, Observer};

/// One process's part in a spread job.
pub trait Cluster {
    /// The leader returns, in order, what workers made of successive shares of `units`. A worker sends off what
    /// `work` makes of its share, and ends the job with any error.
    fn spread(&self, units: &[usize], work: &dyn Fn(&[usize]) -> Vec<u8>) -> Result<Vec<Vec<u8>>>;
}

/// What `work` makes of each of `units`, which are some of `all` that the job has.
pub(crate) fn spread<T: Serialize + DeserializeOwned>(
    cluster: &dyn Cluster,
    (units, all): (&[usize], usize),
    observer: &dyn Observer,
    work: impl Fn(&[usize], &dyn Observer) -> Vec<T>,
) -> Result<Vec<T>> {
    let share = |units: &[usize]| {
        let notices = Notices::default();
        let made = if units.iter().all(|&unit| unit < all) { work(units, &notices) } else { Vec::new() };
        rmp_serde::to_vec_named(&(all, made, notices.take())).expect("memory takes any bytes")
    };
    let mut made = Vec::new();
    for bytes in cluster.spread(units, &share)? {
        let (seen, own, notices): (usize, Vec<T>, Vec<Notice>) = rmp_serde::from_slice(&bytes).map_err(Error::new)?;
        if seen != all {
            return Err(Error::new("a worker sees other files than this process does; all must share the same paths"));
        }
        notices.into_iter().for_each(|notice| observer.notice(notice));
        made.extend(own);
    }
    Ok(made)
}

/// As [`spread`] over all of `count` units, or else in this process if the `observer` has no cluster.
pub(crate) fn all<T: Serialize + DeserializeOwned>(
    count: usize,
    observer: &dyn Observer,
    work: impl Fn(&[usize], &dyn Observer) -> Vec<T>,
) -> Result<Vec<T>> {
    let units = Vec::from_iter(0..count);
    match observer.cluster() {
        Some(cluster) => spread(cluster, (&units, count), observer, work),
        None => Ok(work(&units, observer)),
    }
}
