//! A debug program in many objects, so that the next build can keep those that an edit leaves alone.
//!
//! Each function is in one piece, which others call it in, and one piece has all the records. Pieces therefore fit
//! together whichever build made them. The division, by source file, only decides how much can be kept.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use apus_lto::Reference;
use apus_machine::Module;
use apus_sil::{Function, FunctionId, Program};
use apus_types::{Context, Substitutions};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};
use ustr::Ustr;

use crate::layout::Layouts;
use crate::unit::{Linking, Unit};
use crate::{Error, Options};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Group {
    File(Ustr),
    /// Code that has no position but is particular to the program.
    Generated,
    Library,
    Records,
}

/// How a piece fits with the others.
#[derive(Serialize, Deserialize)]
pub struct Joints {
    pub group: Group,
    pub defined: Vec<FunctionId>,
    /// The functions of other pieces that it refers to.
    pub called: Vec<FunctionId>,
    /// What it needs of the records, or in that piece, what it provides.
    pub references: Vec<Reference>,
}

pub struct Piece {
    pub code: apus_machine::Program,
    pub joints: Joints,
    /// The functions whose bodies it was made from.
    pub sources: Vec<FunctionId>,
}

/// Lets each piece's unit have the program.
#[derive(Clone, Copy)]
struct Shared<'a>(&'a RefCell<&'a mut dyn Program>);

impl Program for Shared<'_> {
    fn function(&mut self, id: FunctionId) -> Option<Arc<Function>> {
        self.0.borrow_mut().function(id)
    }

    fn expect(&mut self, id: FunctionId) {
        self.0.borrow_mut().expect(id);
    }

    fn specialize(&mut self, id: FunctionId, substitutions: Substitutions) -> Option<FunctionId> {
        self.0.borrow_mut().specialize(id, substitutions)
    }

    fn exports(&self) -> Vec<FunctionId> {
        self.0.borrow().exports()
    }
}

struct Assembly<'a> {
    cx: &'a Context,
    options: &'a Options,
    program: Shared<'a>,
    layouts: Rc<Layouts>,
    units: IndexMap<Group, Unit<'a>, FxBuildHasher>,
    /// The functions that some piece has, or is about to.
    placed: FxHashSet<FunctionId>,
    unplaced: VecDeque<FunctionId>,
    /// All that the code needs of the records, but has not yet got from a new piece of them.
    unmet: Vec<Reference>,
}

/// The pieces that an executable needs besides those that are `kept`. New records replace any that were kept.
/// The module name in the options must be one that no kept piece was made with.
pub fn translate_pieces(
    cx: &Context,
    program: &mut dyn Program,
    options: &Options,
    kept: &[&Joints],
) -> Result<Vec<Piece>, Error> {
    let (records, code): (Vec<&Joints>, Vec<&Joints>) = kept.iter().partition(|it| it.group == Group::Records);
    let mut assembly = Assembly {
        cx,
        options,
        // Units borrow for as long as they live, and the process is about to end.
        program: Shared(Box::leak(Box::new(RefCell::new(program as &mut dyn Program)))),
        layouts: Rc::default(),
        units: IndexMap::default(),
        placed: code.iter().flat_map(|joints| &joints.defined).copied().collect(),
        unplaced: VecDeque::new(),
        unmet: code.iter().flat_map(|joints| &joints.references).copied().collect(),
    };
    kept.iter().for_each(|joints| assembly.want(&joints.called));
    assembly.add_code()?;
    let provided: FxHashSet<&Reference> = records.iter().flat_map(|joints| &joints.references).collect();
    if records.is_empty() || !assembly.unmet.iter().all(|reference| provided.contains(reference)) {
        assembly.work(Group::Records, Unit::start)?;
        while !(assembly.unmet.is_empty() && assembly.unplaced.is_empty()) {
            let unmet = std::mem::take(&mut assembly.unmet);
            assembly.work(Group::Records, |unit| unmet.into_iter().for_each(|reference| unit.provide(reference)))?;
            assembly.add_code()?;
        }
    }
    let finish = |(group, mut unit): (Group, Unit<'_>)| {
        unit.guarded(Unit::finish)?;
        let (joints, sources) = unit.linking.joints(group);
        let piece = Piece { code: unit.module.finish(), joints, sources };
        std::mem::forget(unit);
        Ok(piece)
    };
    assembly.units.into_iter().map(finish).collect()
}

impl<'a> Assembly<'a> {
    fn want(&mut self, functions: &[FunctionId]) {
        for &id in functions.iter().filter(|&&id| self.placed.insert(id)) {
            self.program.expect(id);
            self.unplaced.push_back(id);
        }
    }

    fn add_code(&mut self) -> Result<(), Error> {
        while let Some(id) = self.unplaced.pop_front() {
            let Some(function) = self.program.function(id).filter(|it| !it.body.is_empty()) else { continue };
            let group = match function.loc.file {
                Some(file) => Group::File(file),
                None if function.attributes.inlined.iter().chain([&id]).any(|&it| self.options.is_own(it)) => {
                    Group::Generated
                }
                None => Group::Library,
            };
            self.work(group, |unit| unit.define(id))?;
        }
        Ok(())
    }

    /// Has a piece do something and all that follows from it, and takes on what it leaves to others.
    fn work(&mut self, group: Group, job: impl FnOnce(&mut Unit<'a>)) -> Result<(), Error> {
        let name = self.units.len();
        let unit = self.units.entry(group).or_insert_with(|| {
            let module = Box::leak(Box::new(Module::new(&format!("{} {name}", self.options.module_name))));
            let (program, linking) = (Box::leak(Box::new(self.program)), Linking::piece(group == Group::Records));
            Unit::new(self.cx, self.options, module, program, self.layouts.clone(), linking)
        });
        unit.guarded(|unit| {
            job(unit);
            unit.run_jobs();
        })?;
        let (functions, references) = unit.linking.take_news();
        self.unmet.extend(references);
        self.want(&functions);
        Ok(())
    }
}
