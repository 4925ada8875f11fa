//! Process-wide hash-consing. Hashes are structural, never addresses, so hash maps iterate the same way on every run.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;

use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

pub(crate) struct Node<T: 'static> {
    pub(crate) hash: u64,
    pub(crate) value: T,
    /// The previous node with the same hash.
    collision: Option<&'static Node<T>>,
}

const SHARDS: usize = 32;

/// The table behind one kind of interned value.
pub struct Interner<T: 'static> {
    shards: [Mutex<FxHashMap<u64, &'static Node<T>>>; SHARDS],
}

impl<T> Interner<T> {
    pub(crate) const fn new() -> Self {
        Self { shards: [const { Mutex::new(FxHashMap::with_hasher(FxBuildHasher)) }; SHARDS] }
    }

    pub(crate) fn intern<K: Hash + ?Sized>(
        &self,
        key: &K,
        matches: impl Fn(&T) -> bool,
        make: impl FnOnce() -> T,
    ) -> &'static Node<T> {
        let hash = FxBuildHasher.hash_one(key);
        let mut shard = self.shards[(hash >> 32) as usize % SHARDS].lock();
        let collision = shard.get(&hash).copied();
        if let Some(node) = std::iter::successors(collision, |node| node.collision).find(|node| matches(&node.value)) {
            return node;
        }
        let node = Box::leak(Box::new(Node { hash, value: make(), collision }));
        shard.insert(hash, node);
        node
    }
}

/// A type whose slices can be interned as a [`List`].
pub trait Element: Copy + Eq + Hash + 'static {
    fn interner() -> &'static Interner<Box<[Self]>>;
}

macro_rules! list_elements {
    ($($element:ty),*) => {$(
        impl Element for $element {
            fn interner() -> &'static Interner<Box<[Self]>> {
                static INTERNER: Interner<Box<[$element]>> = Interner::new();
                &INTERNER
            }
        }
    )*};
}

list_elements!(
    crate::Ty,
    crate::DeclId,
    crate::TupleElement,
    crate::FunctionParam,
    crate::AssociatedConstraint,
    crate::GenericParam,
    crate::Requirement
);

/// An interned slice: one word, compared by address. Build one with `List::new(&[..])` or `collect()`.
pub struct List<T: 'static>(Option<&'static Node<Box<[T]>>>);

impl<T> List<T> {
    pub const EMPTY: Self = List(None);

    pub fn as_slice(self) -> &'static [T] {
        self.0.map_or(&[], |node| &node.value)
    }
}

impl<T: Element> List<T> {
    pub fn new(items: &[T]) -> Self {
        List((!items.is_empty()).then(|| T::interner().intern(items, |known| **known == *items, || items.into())))
    }

    /// The list with `f` applied to each element, without interning when nothing changes.
    pub fn map(self, f: impl FnMut(T) -> T) -> Self {
        let items: SmallVec<[T; 8]> = self.into_iter().map(f).collect();
        if *items == *self { self } else { List::new(&items) }
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<T> PartialEq for List<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.map(std::ptr::from_ref) == other.0.map(std::ptr::from_ref)
    }
}

impl<T> Eq for List<T> {}

impl<T> Hash for List<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.map_or(0, |node| node.hash));
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.as_slice()
    }
}

impl<T: Element> FromIterator<T> for List<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        List::new(&items.into_iter().collect::<SmallVec<[T; 8]>>())
    }
}

impl<T: Copy> IntoIterator for List<T> {
    type Item = T;
    type IntoIter = std::iter::Copied<std::slice::Iter<'static, T>>;

    fn into_iter(self) -> Self::IntoIter {
        self.as_slice().iter().copied()
    }
}

impl<T: fmt::Debug> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_slice().fmt(f)
    }
}
