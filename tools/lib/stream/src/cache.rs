//! Doing a piece of work once, however many threads want its result.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

/// Values that are made once each, by whichever thread first asks.
pub struct Cache<K, V>(Mutex<FxHashMap<K, Arc<OnceLock<Arc<V>>>>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Cache(Mutex::default())
    }
}

impl<K: std::hash::Hash + Eq, V> Cache<K, V> {
    /// The value for `key`. Others who want the same key wait; the rest go on.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> Arc<V> {
        let cell = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_default()
            .clone();
        cell.get_or_init(|| Arc::new(make())).clone()
    }
}
