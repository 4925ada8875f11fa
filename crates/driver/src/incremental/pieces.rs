//! Which pieces of a debug executable still hold: those whose functions are as they were.
//!
//! None does once the compiler, its flags or any module's types have changed, or an async function has begun or ceased
//! to suspend. Blind spot: a piece stays even if nothing reaches it any more.

use apus_irgen::{Group, Joints, Piece};
use apus_sil::{FunctionId, Program};
use apus_suspension::Suspensions;
use apus_types::{Context, Fingerprint, Fingerprinter, ModuleFile};
use rayon::prelude::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::folder::{Folder, Object};
use crate::failure::{Failure, Outcome};
use crate::files;
use crate::link::Objects;
use crate::machine_code::{self, Output};
use crate::modules::{StoredModule, prints_of};
use crate::options::Options;
use crate::sealed::Format;

/// A function that is first reached after an edit gets a further piece. Past this many, the program starts afresh.
const MOST_ADDED_PIECES: usize = 100;

#[derive(Serialize, Deserialize)]
struct Stored {
    joints: Joints,
    /// The functions that may change, of those that it calls and of those that it was made from.
    heads: Vec<FunctionId>,
    bodies: Vec<FunctionId>,
    /// Of all those.
    fingerprint: Fingerprint,
    objects: Vec<Object>,
}

#[derive(Serialize, Deserialize)]
struct List {
    /// The compiler, its flags, and the shape of every module.
    setting: Fingerprint,
    /// Goes in the names of files and symbols, so that those of two builds differ.
    generation: u32,
    /// Whether each async function can suspend, which decides how it is called.
    verdicts: Vec<(FunctionId, bool)>,
    pieces: Vec<Stored>,
    /// Stands for the executable that was made of exactly these pieces.
    linked: Option<Fingerprint>,
}

impl Format for List {
    const MAGIC: &'static [u8; 8] = b"APUSLST\0";
    const NAME: &'static str = "a list of objects";
    const STAMP: &'static str = env!("APUS_PIECE_STAMP");
}

pub struct Pieces<'a> {
    folder: &'a Folder,
    /// Those whose functions may change.
    modules: Vec<&'static ModuleFile>,
    list: List,
}

impl<'a> Pieces<'a> {
    /// `modules` are all of the program's.
    pub fn open(folder: &'a Folder, modules: &[&StoredModule], options: &Options) -> Self {
        let shapes: Vec<_> = modules.iter().map(|module| module.outline().shape).collect();
        let flags = format!("{:?}", (&options.optimizer, options.debug_info, options.runtime_stats, options.uses_llvm));
        let setting = Fingerprinter::default().of(&(flags, shapes));
        let is_of_use = |list: &List| {
            let groups: FxHashSet<Group> = list.pieces.iter().map(|piece| piece.joints.group).collect();
            list.setting == setting && list.pieces.len() <= groups.len() + MOST_ADDED_PIECES
        };
        let fresh = || List { setting, generation: 0, verdicts: Vec::new(), pieces: Vec::new(), linked: None };
        let mut list = List::read(&folder.list()).ok().filter(is_of_use).unwrap_or_else(fresh);
        let modules = modules.iter().filter(|it| it.about.outline.is_some()).map(|it| it.file).collect::<Vec<_>>();
        let count = list.pieces.len();
        list.pieces.retain(|piece| {
            fingerprint(&modules, &piece.heads, &piece.bodies) == piece.fingerprint
                && piece.objects.iter().all(|object| folder.has(object))
        });
        list.linked = list.linked.filter(|_| list.pieces.len() == count);
        Pieces { folder, modules, list }
    }

    pub fn were_linked(&self, stamp: Fingerprint) -> bool {
        self.list.linked == Some(stamp)
    }

    pub fn is_empty(&self) -> bool {
        self.list.pieces.is_empty()
    }

    pub fn clear(&mut self) -> &mut Self {
        self.list.pieces.clear();
        self
    }

    fn may_change(&self, id: FunctionId) -> bool {
        self.modules.iter().any(|file| prints_of(file, id).is_some())
    }

    /// The code of the pieces that the program now lacks.
    pub fn translate(
        &mut self,
        cx: &Context,
        program: &mut Suspensions<'_, impl Program>,
        options: &apus_irgen::Options,
    ) -> Outcome<Vec<Piece>> {
        let stands = |&(id, suspends): &_| program.function(id).is_none_or(|it| it.signature.is_async == suspends);
        if !self.list.verdicts.iter().all(stands) {
            self.clear();
        }
        self.list.generation += 1;
        let module_name = format!("{} {}", options.module_name, self.list.generation);
        let kept: Vec<&Joints> = self.list.pieces.iter().map(|piece| &piece.joints).collect();
        let options = apus_irgen::Options { module_name, ..options.clone() };
        let new = apus_irgen::translate_pieces(cx, program, &options, &kept).map_err(Failure::new)?;
        if new.iter().any(|piece| piece.joints.group == Group::Records) {
            self.list.pieces.retain(|piece| piece.joints.group != Group::Records);
        }
        self.list.verdicts = program.verdicts().filter(|&(id, _)| self.may_change(id)).collect();
        Ok(new)
    }

    /// Adds the objects of new pieces, and gives those of all.
    pub fn compile(&mut self, new: Vec<Piece>, options: &Options) -> Outcome<Objects> {
        let compile = |(number, Piece { code, joints, sources })| {
            let objects = machine_code::generate(code, Output::Objects, options).map_err(Failure::new)?;
            let name = |part| format!("{}-{number}-{part}.o", self.list.generation);
            let objects = objects.iter().zip(0..).map(|(bytes, part)| self.folder.add(name(part), bytes));
            let [heads, bodies] = [&joints.called, &sources]
                .map(|ids| ids.iter().copied().filter(|&id| self.may_change(id)).collect::<Vec<_>>());
            let fingerprint = fingerprint(&self.modules, &heads, &bodies);
            Ok(Stored { joints, heads, bodies, fingerprint, objects: objects.collect::<Outcome<_>>()? })
        };
        let new: Vec<Stored> = new.into_par_iter().enumerate().map(compile).collect::<Outcome<_>>()?;
        self.list.pieces.extend(new);
        Ok(Objects::Kept {
            folder: self.folder.path.clone(),
            names: self.objects().map(|object| object.name.clone()).collect(),
            uses_regex: self.objects().any(|object| object.uses_regex),
        })
    }

    fn objects(&self) -> impl Iterator<Item = &Object> {
        self.list.pieces.iter().flat_map(|piece| &piece.objects)
    }

    pub fn keep(mut self, linked: Option<Fingerprint>) -> Outcome<()> {
        self.list.linked = linked;
        files::write(&self.folder.list(), &self.list.encode())?;
        self.folder.keep_only(self.objects());
        Ok(())
    }
}

fn fingerprint(modules: &[&'static ModuleFile], heads: &[FunctionId], bodies: &[FunctionId]) -> Fingerprint {
    // The program's own module is the last, and its top-level code hides that of any other.
    let prints = |id: &FunctionId| modules.iter().rev().find_map(|file| prints_of(file, *id));
    let heads = heads.iter().map(|id| prints(id).map(|it| it.head));
    let all: Vec<_> = heads.chain(bodies.iter().map(|id| prints(id).map(|it| it.whole))).collect();
    Fingerprinter::default().of(&all)
}
