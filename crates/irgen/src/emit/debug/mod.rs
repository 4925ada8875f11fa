//! DWARF for `-g`: the lines and variables of the program's own code. The library has none, so `step` passes over it.

mod types;

use apus_machine::{Dwarf, Linkage, Node, Value};
use apus_sil::{self as sil, Loc};
use apus_types::{DeclId, Ty, TyKind};
use types::Describer;
use ustr::Ustr;

use crate::emit::Emitter;

const _: () = assert!(std::mem::offset_of!(apus_abi::ThreadState, awaiter) == 16, "as in printers.py");

/// Shows values as Swift does, and awaits in backtraces, in a gdb that trusts the executable.
const PRINTERS: &str = include_str!("printers.py");

#[derive(Clone, Copy)]
pub struct Scope {
    node: Node,
    file: Ustr,
}

#[derive(Clone, Copy)]
pub struct Variable {
    /// Of the code that follows its declaration.
    pub scope: Scope,
    /// Holds its address.
    cell: Value,
    /// For a value of a generic parameter's type: that type, and the words for the value's address and metadata.
    generic: Option<(Ty, Value)>,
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
        if self.unit.options.debug_info {
            let name = short_name(&sil::function_name(self.unit.cx, function.id));
            let is_main = function.id == sil::Origin::Main.into();
            // The optimizer can inline the program's code into a copy of the library's.
            let inlined = function.body.insts().map(|inst| inst.loc).filter(|_| self.optimizes());
            let loc = [function.loc].into_iter().chain(inlined).find(|loc| loc.file.is_some());
            self.describe_code(if is_main { "top_level_code" } else { &name }, loc.unwrap_or_default());
        }
    }

    /// Makes the current function a part of the one that it only calls. LLVM may inline that here, and would drop its
    /// lines if this had none.
    pub fn describe_entry(&mut self, function: &sil::Function) {
        if let Some(emitted) = self.unit.ledger.as_mut().and_then(|ledger| ledger.functions.get_mut(&function.id)) {
            emitted.symbols.push(self.module.name_of(self.function));
        }
        if self.unit.options.debug_info && self.optimizes() {
            self.describe_code("entry", function.loc);
        }
    }

    pub fn describe_code(&mut self, name: &str, loc: Loc) {
        let Some(file) = loc.file else { return };
        let dwarf = self.dwarf(file);
        self.scope = Some(Scope { node: dwarf.function(self.function, name, dwarf.file(&file), loc.line), file });
        self.loc = loc;
        self.leave_lines();
    }

    /// Gives the code that follows no line, so that it comes before the place where a breakpoint on the function stops.
    pub fn leave_lines(&self) {
        self.b.set_position(
            self.scope.and_then(|scope| self.position(Loc { file: Some(scope.file), line: 0, column: 0 })),
        );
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

    /// Describes a variable that is declared at `loc` within `outer`. A parameter has a number, and its function's scope.
    pub fn describe_variable(
        &mut self,
        name: Ustr,
        ty: Ty,
        loc: Loc,
        outer: Scope,
        parameter: Option<(u32, Scope)>,
    ) -> Variable {
        let file = loc.file.unwrap_or(outer.file);
        let (dwarf, cell) = (self.dwarf(file), self.pointer_cells(1));
        let describer = Describer::new(dwarf, &self.unit.layouts, self.typing);
        let is_generic =
            matches!(ty.kind(), TyKind::Param { .. }) && self.layout(ty).is_none() && !self.typing.generics.is_pack(ty);
        let generic = is_generic.then(|| (ty, self.pointer_cells(2)));
        let described = if is_generic { describer.generic(ty) } else { describer.describe(ty) };
        let position = |scope: Scope| dwarf.position(scope.node, loc.line, loc.column);
        if let Some((number, function)) = parameter {
            dwarf.parameter(&name, number, described, cell, position(function), self.b.block());
            return Variable { scope: outer, cell, generic };
        }
        let scope = Scope { node: dwarf.inner_scope(outer.node, dwarf.file(&file), loc.line, loc.column), file };
        dwarf.local(&name, described, cell, position(scope), self.b.block());
        Variable { scope, cell, generic }
    }

    pub fn bind_variable(&mut self, variable: Variable, mut address: Value) {
        if let Some((ty, words)) = variable.generic {
            let metadata = self.metadata(ty);
            self.store_word(address, words, 0);
            self.store_word(metadata, words, apus_abi::WORD);
            address = words;
        }
        self.store_word(address, variable.cell, 0);
    }

    /// Lets the printers go from a type's metadata to its description, for a value in an existential or of a generic
    /// type. They read the globals `$type0`, `$type1` and so on: each is the metadata, described as a pointer to the type.
    pub fn describe_dynamic_type(&mut self, ty: Ty) {
        let Some(scope) = self.scope.filter(|_| ty.is_concrete() && !self.optimizes()) else { return };
        let (number, is_new) = self.unit.records.dynamic_types.insert_full(ty);
        if is_new {
            let (dwarf, name, metadata) = (self.dwarf(scope.file), format!("$type{number}"), self.metadata(ty));
            let global = self.module.add_global(&name, metadata.into(), 8, Linkage::Internal, true);
            // The linker drops what no code refers to.
            self.store_word(global, self.pointer_cells(1), 0);
            let described = Describer::new(dwarf, &self.unit.layouts, self.typing).describe(ty);
            dwarf.global(&name, dwarf.pointer(Some(described)), global, dwarf.file(&scope.file), 0);
        }
    }

    pub fn declare_global(&mut self, variable: DeclId, global: Value, ty: Ty) {
        let (Some(scope), cx) = (self.scope, self.unit.cx) else { return };
        let (dwarf, key) = (self.dwarf(scope.file), (types::hash(variable), u64::MAX));
        if self.unit.options.described_module == Some(variable.module) && !dwarf.known.borrow().contains_key(&key) {
            let (ty, place) =
                (Describer::new(dwarf, &self.unit.layouts, self.typing).describe(ty), cx.decl(variable).position);
            // A piece is kept when lines move in another file, so it gives those as 0, which means unknown.
            let line = if self.unit.linking.is_piece() && scope.file != place.file { 0 } else { place.line };
            let node = dwarf.global(&cx.qualified_name(variable), ty, global, dwarf.file(&place.file), line);
            dwarf.known.borrow_mut().insert(key, node);
        }
    }
}
