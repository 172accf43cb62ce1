//! Slow work on a few threads, with the results in the order of the input.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError, mpsc};

/// How far the workers may run ahead of one slow call, for each of them.
const AHEAD: usize = 16;

/// Hands `take` each result as soon as those before it are in, until it says that it wants no more.
pub fn run<T: Send, U: Send>(
    jobs: usize,
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> U + Sync,
    mut take: impl FnMut(U) -> bool,
) {
    let (queue, queued) = mpsc::sync_channel(jobs * AHEAD);
    let (input, is_over) = (Mutex::new((items.fuse(), Some(queue))), AtomicBool::new(false));
    let next = || {
        let (items, queue) = &mut *input.lock().unwrap_or_else(PoisonError::into_inner);
        let (sender, result) = mpsc::channel();
        let item = (!is_over.load(Ordering::Relaxed)).then(|| items.next()).flatten();
        let item = item.filter(|_| queue.as_ref().is_some_and(|queue| queue.send(result).is_ok()));
        if item.is_none() {
            *queue = None;
        }
        item.map(|item| (item, sender))
    };
    std::thread::scope(|scope| {
        for _ in 0..jobs {
            scope.spawn(|| std::iter::from_fn(&next).try_for_each(|(item, sender)| sender.send(work(item))).is_ok());
        }
        let _ = queued.into_iter().flat_map(|result| result.recv()).all(&mut take);
        is_over.store(true, Ordering::Relaxed);
    });
}
