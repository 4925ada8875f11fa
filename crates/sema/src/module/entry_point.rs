//! Where the program starts: an `@main` type, or the top-level code of the main file.

use apus_diagnostics::{Diagnostic, FileId, Span};
use apus_resolve::Scope;
use apus_syntax::ast::SourceUnit;
use apus_typed::Body;
use apus_types::{DeclFlags, DeclId};

use super::ModuleChecker;
use crate::body::Checker;

impl ModuleChecker {
    pub(super) fn main(&'static self, units: &'static [SourceUnit], main_file: Option<FileId>) -> Option<Body> {
        let mut marked = self.cx.source_decls().filter(|&decl| self.cx.decl(decl).has(DeclFlags::MAIN));
        let main_type = marked.next();
        for other in marked {
            self.diagnostics.error(self.cx.decl(other).span, "only one type in a module can be marked '@main'");
        }
        for unit in units.iter().filter(|unit| Some(unit.file) != main_file || main_type.is_some()) {
            self.reject_statements(unit, main_type);
        }
        if let Some(main_type) = main_type {
            return self.with_checker(main_type, |checker| checker.main_call(main_type));
        }
        let unit = units.iter().find(|unit| Some(unit.file) == main_file)?;
        let (span, scope) = (Span::new(unit.file, 0, 0), Scope { file: unit.file, decl: None });
        self.confining_panics(
            span,
            || "top-level code".to_owned(),
            || Checker::new(self, scope).top_level(&unit.items, span),
        )
    }

    fn reject_statements(&self, unit: &SourceUnit, main_type: Option<DeclId>) {
        for statement in unit.items.iter().filter(|item| item.as_decl().is_none()) {
            let error = Diagnostic::error(statement.span, "statements are not allowed at the top level of this file");
            self.diagnostics.emit(match main_type {
                Some(main) => error.with_note(self.cx.decl(main).span, "the program starts at this '@main' type"),
                None => error.with_note(Span::NONE, "top-level code belongs in 'main.swift'"),
            });
        }
    }
}
