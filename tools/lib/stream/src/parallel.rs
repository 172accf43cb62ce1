//! Parallel maps that keep their order.

use rayon::prelude::*;

/// Maps in parallel. A single item starts no thread.
pub fn map<T: Send, U: Send>(items: Vec<T>, work: impl Fn(T) -> U + Sync) -> Vec<U> {
    if items.len() < 2 {
        items.into_iter().map(work).collect()
    } else {
        items.into_par_iter().map(&work).collect()
    }
}

/// Maps in parallel on threads of its own, for work done while holding a lock or filling a `OnceLock`.
/// There a waiting pool thread would steal a task that needs the same lock, and never wake.
pub fn map_apart<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    // Small parts, taken in turn, since the files of one folder may be much longer than those of the next.
    let parts = std::sync::Mutex::new(items.chunks(64).enumerate());
    let take_parts = || {
        let next = || parts.lock().ok()?.next();
        std::iter::from_fn(next)
            .map(|(at, part)| (at, part.iter().map(&work).collect()))
            .collect::<Vec<(usize, Vec<U>)>>()
    };
    let mut done: Vec<_> = std::thread::scope(|scope| {
        let running: Vec<_> = (0..threads).map(|_| scope.spawn(take_parts)).collect();
        running
            .into_iter()
            .flat_map(|it| {
                it.join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    });
    done.sort_unstable_by_key(|(at, _)| *at);
    done.into_iter().flat_map(|(_, part)| part).collect()
}
