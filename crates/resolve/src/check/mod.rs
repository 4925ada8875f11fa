//! The rules that declarations must follow, bodies aside.

use apus_types::DeclId;
use rayon::prelude::*;

use crate::Resolver;

impl Resolver {
    /// Reports every fault in the declarations of the module.
    pub fn check_declarations(&self) {
        let decls: Vec<DeclId> = self.cx.source_decls().collect();
        decls.par_iter().for_each(|&decl| {
            self.cx.interface_type(decl);
            if self.cx.decl(decl).kind.has_members() {
                self.conformances.check(decl);
            }
        });
    }
}
