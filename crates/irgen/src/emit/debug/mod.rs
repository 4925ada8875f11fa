//! DWARF for `-g`: the lines and variables of the program's own code. The library has none, so `step` passes over it.
//!
//! Each variable opens a scope that covers the code which its declaration dominates.

mod types;

use apus_sil::{self as sil, Loc};
use apus_types::{DeclId, Ty};
use types::Describer;
use ustr::Ustr;

use crate::emit::{Emitter, Val};
use crate::llvm::{Attribute, Dwarf, Node, Position, Value};

/// Shows strings, arrays and enums as Swift does, in a gdb that trusts the executable.
const PRINTERS: &str = include_str!("printers.py");

#[derive(Clone, Copy)]
pub struct Scope {
    node: Node,
    file: Ustr,
}

/// The name without labels, which is what one types after `break`.
fn short_name(full: &str) -> String {
    full.split(['(', ')']).step_by(2).collect()
}

impl<'a> Emitter<'_, 'a> {
    fn dwarf(&self, file: Ustr) -> &'a Dwarf {
        self.module.dwarf(&file, self.optimizes(), PRINTERS)
    }

    /// Describes the current function as the code of `function`.
    pub fn describe_function(&mut self, function: &sil::Function) {
        if !self.unit.options.debug_info {
            return;
        }
        self.module.add_attribute(self.function, Position::Function, Attribute::UnwindTable);
        let Some(file) = function.loc.file else { return };
        let (dwarf, name) = (self.dwarf(file), short_name(&sil::function_name(self.unit.cx, function.id)));
        let name = if function.id == sil::Origin::Main.into() { "top_level_code" } else { &name };
        self.scope =
            Some(Scope { node: dwarf.function(self.function, name, dwarf.file(&file), function.loc.line), file });
        self.b.set_position(self.position(Loc { line: 0, column: 0, ..function.loc }));
    }

    fn position(&self, loc: Loc) -> Option<Node> {
        let (scope, file) = self.scope.zip(loc.file)?;
        let dwarf = self.dwarf(file);
        let node = if file == scope.file { scope.node } else { dwarf.scope_in_file(scope.node, dwarf.file(&file)) };
        Some(dwarf.position(node, loc.line, loc.column))
    }

    /// Sets the source position of the code that follows.
    pub fn locate(&mut self, loc: Loc) {
        self.loc = loc;
        if let Some(position) = self.position(loc) {
            self.b.set_position(Some(position));
        }
    }

    /// Shows a value, or what is at an address, as a variable declared at the current position.
    pub fn declare_variable(&mut self, name: Ustr, val: &Val, ty: Ty) {
        let (Some(outer), Loc { file: Some(file), line, column }) = (self.scope, self.loc) else { return };
        let dwarf = self.dwarf(file);
        // With no line of their own, these stores come before the place where a breakpoint on the function stops.
        self.b.set_position(self.position(Loc { line: 0, column: 0, ..self.loc }));
        self.scope = Some(Scope { node: dwarf.inner_scope(outer.node, dwarf.file(&file), line, column), file });
        let (address, cell) = (self.spill(val), self.pointer_cell());
        self.b.store(address, cell, 8);
        let ty = Describer::new(dwarf, &self.unit.layouts, self.typing).describe(ty);
        if let Some(position) = self.position(self.loc) {
            dwarf.local(&name, ty, cell, position, self.b.block());
        }
    }

    pub fn declare_global(&mut self, variable: DeclId, global: Value, ty: Ty) {
        let (Some(scope), cx) = (self.scope, self.unit.cx) else { return };
        let (dwarf, key) = (self.dwarf(scope.file), (types::hash(variable), u64::MAX));
        if variable.module == cx.module() && !dwarf.known.borrow().contains_key(&key) {
            let (ty, place) =
                (Describer::new(dwarf, &self.unit.layouts, self.typing).describe(ty), cx.decl(variable).position);
            let node = dwarf.global(&cx.qualified_name(variable), ty, global, dwarf.file(&place.file), place.line);
            dwarf.known.borrow_mut().insert(key, node);
        }
    }
}
