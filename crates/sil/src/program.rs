//! One module's functions, and the whole program as code generation sees it.

use std::sync::Arc;

use apus_types::{Context, DeclFlags, Substitutions};

use crate::{Function, FunctionId, Origin};

/// Every function that a module defines, with a bodiless one for each C function it declares. Tables are not
/// listed, since `dispatch` derives their entries from the declarations.
#[derive(Debug, Default)]
pub struct Module {
    pub functions: Vec<Function>,
}

impl Module {
    /// Each function with its closures and local functions, which follow it.
    pub fn families(&self, cx: &Context) -> impl Iterator<Item = &[Function]> {
        let is_local = |id: FunctionId| id.decl().is_some_and(|decl| cx.decl(decl).has(DeclFlags::LOCAL));
        self.functions.chunk_by(move |_, next| {
            next.id.closure != 0 || (matches!(next.id.origin, Origin::Declared(_)) && is_local(next.id))
        })
    }
}

/// Hands out functions in their final form, as code generation reaches them.
pub trait Program {
    /// None when no module defines the function.
    fn function(&mut self, id: FunctionId) -> Option<Arc<Function>>;

    /// A hint that the function will be asked for.
    fn expect(&mut self, _: FunctionId) {}

    /// A copy of a generic function for concrete `substitutions`, with no generic parameters, to put in the table of
    /// a concrete type. None when the program is not being optimized, or the types nest too deeply.
    fn specialize(&mut self, id: FunctionId, substitutions: Substitutions) -> Option<FunctionId>;

    /// The functions that C can call.
    fn exports(&self) -> Vec<FunctionId>;
}
