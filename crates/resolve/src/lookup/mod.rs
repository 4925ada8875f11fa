//! Finding declarations by name. Local variables are the business of whoever checks the body.

mod access;
mod globals;
mod members;
mod overloads;
mod spelling;
mod types;
mod unqualified;

use apus_diagnostics::{FileId, Span};
use apus_types::{DeclId, GenericSignature, Ty};
use dashmap::DashMap;
use rustc_hash::FxBuildHasher;
use ustr::Ustr;

pub(crate) use access::AccessScope;
pub(crate) use types::{Reach, TypeName};
pub use unqualified::Lookup;

type Cache<K> = DashMap<K, &'static [DeclId], FxBuildHasher>;

#[derive(Default)]
pub(crate) struct LookupCaches {
    members: Cache<(Ty, Ustr, GenericSignature)>,
    /// By type or extension.
    member_types: Cache<(DeclId, Ustr)>,
    operators: Cache<Ustr>,
    /// What an ambiguous name means, by where it is written.
    settled_types: DashMap<Span, DeclId, FxBuildHasher>,
    /// By file, and by block for local ones.
    free_names: Cache<(FileId, Option<Span>, Ustr)>,
}

/// The map is not locked while `compute` runs, since that may look up other names.
fn cached<K: Eq + std::hash::Hash>(
    cache: &Cache<K>,
    key: K,
    compute: impl FnOnce() -> Vec<DeclId>,
) -> &'static [DeclId] {
    if let Some(found) = cache.get(&key) {
        return *found;
    }
    let found = compute();
    *cache.entry(key).or_insert_with(|| found.leak())
}
