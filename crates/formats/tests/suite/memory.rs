//! The memory that a reader takes.

/// What `work` gives, if this thread never held `most` bytes more for it.
#[track_caller]
pub fn within<T>(most: u64, work: impl FnOnce() -> T) -> T {
    let mut outcome = None;
    let peak = allocation_counter::measure(|| outcome = Some(work())).bytes_max;
    assert!(peak < most, "it took {peak} bytes");
    outcome.unwrap()
}
