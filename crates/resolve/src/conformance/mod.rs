//! How a type satisfies its protocols: type witnesses, value witnesses, derived members, and the errors when it does not.

mod candidates;
mod check;
mod coding;
mod derive;
mod infer;
mod matching;
mod mismatch;
mod stated;
mod unify;

use std::cell::RefCell;

use apus_diagnostics::Diagnostics;
use apus_types::{Conformance, Context, DeclId, Ty, Witness};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use ustr::Ustr;

pub use coding::{case_keys_name, coded_properties, payload_keys};

pub(crate) struct Conformances {
    cx: &'static Context,
    diagnostics: &'static Diagnostics,
    /// The associated types of each type that were not spelled out. They are all inferred together.
    inferred: Mutex<FxHashMap<DeclId, infer::Bindings>>,
}

thread_local! {
    static INFERRING: RefCell<Vec<DeclId>> = const { RefCell::new(Vec::new()) };
}

/// Marks a type's inference as under way on this thread, until it returns or unwinds.
struct Inferring;

impl Drop for Inferring {
    fn drop(&mut self) {
        INFERRING.with_borrow_mut(Vec::pop);
    }
}

impl Conformances {
    pub(crate) fn new(cx: &'static Context, diagnostics: &'static Diagnostics) -> Self {
        Self { cx, diagnostics, inferred: Mutex::default() }
    }

    /// The error type if it cannot be inferred, which `check` reports.
    pub(crate) fn type_witness(&self, nominal: DeclId, name: Ustr) -> Option<Ty> {
        let cx = self.cx;
        if let Some(stated) = stated::stated_witness(cx, nominal, name) {
            return Some(stated);
        }
        let pick = |bindings: &infer::Bindings| Some(bindings.get(name).unwrap_or_else(Ty::error));
        if let Some(bindings) = self.inferred.lock().get(&nominal) {
            return pick(bindings);
        }
        if INFERRING.with_borrow(|active| active.contains(&nominal)) {
            return Some(Ty::member(cx.declared_type(nominal), name));
        }
        INFERRING.with_borrow_mut(|active| active.push(nominal));
        let _inferring = Inferring;
        let bindings = cx.reentrantly(|| infer::infer(cx, nominal));
        // What still waits for the inference of another type is worked out again afterwards.
        if bindings.has_pending() {
            pick(&bindings)
        } else {
            pick(self.inferred.lock().entry(nominal).or_insert(bindings))
        }
    }

    pub(crate) fn value_witness(&self, conformance: Conformance, requirement: DeclId) -> Option<Witness> {
        matching::best_witnesses(self.cx, conformance, requirement).first().copied()
    }

    /// Declares the members that the compiler writes for Encodable and Decodable, which a subclass may inherit.
    pub(crate) fn derive_coding(&self, nominal: DeclId) {
        coding::declare_members(self.cx, nominal);
    }

    /// Declares the members that the compiler writes for a struct or enum. Their bodies are made later.
    pub(crate) fn derive(&self, nominal: DeclId) {
        derive::declare_members(self.cx, nominal);
    }

    /// Reports what is wrong with the conformances that a type declaration or an extension states or implies.
    pub(crate) fn check(&self, context: DeclId) {
        check::check_context(self.cx, self.diagnostics, context);
    }
}
