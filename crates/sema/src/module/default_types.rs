//! Remembers the types of the default arguments that fit only some generic arguments.

use std::cell::RefCell;

use apus_types::{DeclId, Ty};

use super::ModuleChecker;
use crate::body::Checker;

impl ModuleChecker {
    /// The type that a parameter must have for a call to use its default, if that is narrower than the declared one.
    pub fn default_argument_type(&'static self, decl: DeclId, index: usize) -> Option<Ty> {
        thread_local! {
            /// A default value may call the function that it belongs to.
            static ACTIVE: RefCell<Vec<(DeclId, usize)>> = const { RefCell::new(Vec::new()) };
        }
        let param = self.cx.interface_type(decl).as_function()?.params.get(index)?;
        let key = (decl, index);
        if decl.module != self.cx.module() {
            return self.cx.default_argument_type(decl, index);
        }
        if self.is_nested(decl) || !param.ty.has_param() || ACTIVE.with_borrow(|active| active.contains(&key)) {
            return None;
        }
        if let Some(&known) = self.default_types.lock().get(&key) {
            return known;
        }
        ACTIVE.with_borrow_mut(|active| active.push(key));
        let ty = Checker::new(self, self.resolver.scope_of(decl)).specific_default_type(decl, index);
        ACTIVE.with_borrow_mut(Vec::pop);
        *self.default_types.lock().entry(key).or_insert(ty)
    }

    /// Keeps for other modules what checking the default arguments has found.
    pub(super) fn record_default_argument_types(&self) {
        let found = self.default_types.lock();
        for (&(decl, _), _) in found.iter().filter(|(_, ty)| ty.is_some()) {
            let types: Vec<_> = (0..self.cx.decl(decl).params.len())
                .map(|index| found.get(&(decl, index)).copied().flatten())
                .collect();
            self.cx.set_default_argument_types(decl, &types);
        }
    }
}
