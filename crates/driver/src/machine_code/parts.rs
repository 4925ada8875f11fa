//! Compiles the parts of a program with LLVM, at the same time, reusing the objects of earlier builds.

use std::sync::OnceLock;

use apus_llvm::{Goal, Names, Translation};
use apus_machine::{Part, Program, Reuse};
use rayon::prelude::{IntoParallelRefIterator, ParallelBridge, ParallelIterator};
use rustc_hash::FxHashMap;

use super::store::Store;
use super::symbols;
use crate::options::Options;

/// The parts that compile to one object, but for its names.
struct Shape {
    key: blake3::Hash,
    /// The first such part.
    part: usize,
    object: OnceLock<Result<Vec<u8>, String>>,
}

struct Compiler<'a> {
    code: &'a Program,
    parts: &'a [Part],
    goal: Goal,
    library_store: Option<Store>,
    own_store: Option<Store>,
}

pub fn objects(code: &mut Program, goal: Goal, options: &Options) -> Result<Vec<Vec<u8>>, String> {
    if code.debug_info.is_some() {
        let parts = code.divide(Reuse::Nothing);
        return parts.par_iter().map(|part| compile(code, part, Names::Real, goal)).collect();
    }
    let own_store = options.build_cache.clone().map(Store::new);
    let parts = code.divide(if own_store.is_some() { Reuse::Everything } else { Reuse::Library });
    Compiler { code, parts: &parts, goal, library_store: Store::of_user(), own_store }.objects()
}

pub fn compile(code: &Program, part: &Part, names: Names, goal: Goal) -> Result<Vec<u8>, String> {
    let translation = Translation::new(code, part, names, goal)?;
    translation.optimize()?;
    translation.object()
}

impl Compiler<'_> {
    /// An optional part is compiled only once the object of another turns out to refer to it.
    fn objects(&self) -> Result<Vec<Vec<u8>>, String> {
        let (parts, keys) = (self.parts, self.parts.par_iter().map(|part| self.key(part)).collect::<Vec<_>>());
        let mut shapes = FxHashMap::default();
        for (part, &key) in keys.iter().enumerate() {
            shapes.entry(key).or_insert(Shape { key, part, object: OnceLock::new() });
        }
        let optional = (0..parts.len()).filter(|&index| parts[index].is_optional);
        let shared = |index: usize| parts[index].defined().filter(|&it| !self.code.globals[it].linkage.is_local());
        let mut unused: FxHashMap<_, _> = optional.flat_map(|index| shared(index).map(move |it| (it, index))).collect();

        let mut objects = vec![None; parts.len()];
        let mut wanted: Vec<usize> = (0..parts.len()).filter(|&index| !parts[index].is_optional).collect();
        while !wanted.is_empty() {
            let finish = |index: usize| {
                let shape = &shapes[&keys[index]];
                let numbered = shape.object.get_or_init(|| self.numbered_object(shape)).as_ref()?;
                Ok((index, symbols::named(numbered, self.code, &parts[index])?))
            };
            let finished: Result<Vec<_>, String> = wanted.drain(..).par_bridge().map(finish).collect();
            for (index, object) in finished? {
                wanted.extend(object.needs.iter().filter_map(|symbol| unused.remove(symbol)));
                objects[index] = Some(object.bytes);
            }
            wanted.sort_unstable();
            wanted.dedup();
            wanted.retain(|&index| objects[index].is_none());
        }
        Ok(objects.into_iter().flatten().collect())
    }

    fn key(&self, part: &Part) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        hasher.update(env!("APUS_CODE_STAMP").as_bytes()).update(&[self.goal as u8]);
        hasher.update(&part.fingerprint(self.code)).finalize()
    }

    fn numbered_object(&self, shape: &Shape) -> Result<Vec<u8>, String> {
        let part = &self.parts[shape.part];
        let make = || compile(self.code, part, Names::Numbered, self.goal);
        match if part.is_library { &self.library_store } else { &self.own_store } {
            Some(store) => store.get(shape.key, make),
            None => make(),
        }
    }
}
