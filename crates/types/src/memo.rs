//! Memoization that never blocks: threads that race compute the same answer twice.

use std::cell::Cell;
use std::hash::Hash;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

thread_local! {
    /// Counts the answers on this thread that stood in for one still being computed.
    static PROVISIONAL: Cell<u64> = const { Cell::new(0) };
}

pub(crate) fn mark_provisional() {
    PROVISIONAL.set(PROVISIONAL.get() + 1);
}

/// Runs `compute`, and tells whether its result is final: it relied on no provisional answer.
pub(crate) fn settled<V>(compute: impl FnOnce() -> V) -> (V, bool) {
    let before = PROVISIONAL.get();
    let value = compute();
    (value, PROVISIONAL.get() == before)
}

pub(crate) struct Memo<K, V>(DashMap<K, V, FxBuildHasher>);

impl<K: Eq + Hash, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(DashMap::with_hasher_and_shard_amount(FxBuildHasher, 32))
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub(crate) fn get(&self, key: &K) -> Option<V> {
        self.0.get(key).map(|value| value.clone())
    }

    /// Returns the first value stored for the key.
    pub(crate) fn insert(&self, key: K, value: V) -> V {
        self.0.entry(key).or_insert(value).clone()
    }

    /// The remembered value, or else that of `compute`, which is remembered if it is final.
    pub(crate) fn get_or(&self, key: K, compute: impl FnOnce() -> V) -> V {
        if let Some(value) = self.get(&key) {
            return value;
        }
        match settled(compute) {
            (value, true) => self.insert(key, value),
            (value, false) => value,
        }
    }

    pub(crate) fn remove(&self, key: &K) {
        self.0.remove(key);
    }

    pub(crate) fn clear(&self) {
        self.0.clear();
    }
}

/// One level of a recursion that is bounded for each thread.
pub(crate) struct Nesting;

thread_local! {
    static NESTING: Cell<u32> = const { Cell::new(0) };
}

impl Nesting {
    const LIMIT: u32 = 200;

    /// `None` past the limit, which only circular or endlessly growing requirements reach.
    pub(crate) fn enter() -> Option<Nesting> {
        let depth = NESTING.get();
        (depth < Self::LIMIT).then(|| {
            NESTING.set(depth + 1);
            Nesting
        })
    }
}

impl Drop for Nesting {
    fn drop(&mut self) {
        NESTING.set(NESTING.get() - 1);
    }
}
