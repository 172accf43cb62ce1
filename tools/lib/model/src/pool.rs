//! Slow work on a few threads, with the results in the order of the input.
//!
//! Each item gets a channel of its own for its result. A worker takes the next item and queues that channel in one
//! step, under a lock, so the queue is in the order of the input. The caller's thread reads the channels in turn: if
//! item 2 is done before item 1, its result waits in its channel. The queue is bounded, which holds the workers back.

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
    let (input, is_over) = (
        Mutex::new((items.fuse(), Some(queue))),
        AtomicBool::new(false),
    );
    let next = || {
        let (items, queue) = &mut *input.lock().unwrap_or_else(PoisonError::into_inner);
        let (sender, result) = mpsc::channel();
        let item = if is_over.load(Ordering::Relaxed) {
            None
        } else {
            items.next()
        };
        if let Some(item) = item
            && let Some(open) = queue
            && open.send(result).is_ok()
        {
            return Some((item, sender));
        }
        // Closing the queue tells the reader that nothing more will come.
        *queue = None;
        None
    };
    std::thread::scope(|scope| {
        for _ in 0..jobs {
            scope.spawn(|| {
                std::iter::from_fn(&next)
                    .try_for_each(|(item, sender)| sender.send(work(item)))
                    .is_ok()
            });
        }
        for result in queued.into_iter().flat_map(|result| result.recv()) {
            if !take(result) {
                break;
            }
        }
        is_over.store(true, Ordering::Relaxed);
    });
}
