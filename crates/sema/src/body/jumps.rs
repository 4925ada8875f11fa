//! `break`, `continue`, `fallthrough` and `return`, and the statements that they may leave.

use apus_diagnostics::Span;
use apus_syntax::ast;
use apus_typed::{Label, StmtKind};
use apus_types::{Ty, TyKind};
use ustr::Ustr;

use super::{Checker, FrameKind};
use crate::build;
use crate::solver::Term;

#[derive(Clone, Copy)]
pub struct Target {
    pub kind: TargetKind,
    name: Option<Ustr>,
    label: Label,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TargetKind {
    Loop,
    Switch,
    /// An `if`, which only a labelled `break` leaves.
    Labeled,
    /// A labelled `do`, which a `continue` that names it starts again.
    Do {
        is_continued: bool,
    },
    /// Something that no jump can leave, by its description.
    Barrier(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    Break,
    Continue,
}

impl Target {
    fn barrier(&self) -> Option<&'static str> {
        match self.kind {
            TargetKind::Barrier(what) => Some(what),
            _ => None,
        }
    }
}

impl Checker {
    pub(super) fn with_target<T>(
        &mut self,
        kind: TargetKind,
        name: Option<ast::Ident>,
        action: impl FnOnce(&mut Self) -> T,
    ) -> (Label, T) {
        if let Some(name) = name.filter(|name| self.frame.targets.iter().any(|outer| outer.name == Some(name.name))) {
            self.error(name.span, format!("the label '{}' is already that of an enclosing statement", name.name));
        }
        let label = self.new_label();
        self.frame.targets.push(Target { kind, name: name.map(|name| name.name), label });
        let result = action(self);
        self.frame.targets.pop();
        (label, result)
    }

    pub(super) fn jump(&mut self, jump: Jump, name: Option<ast::Ident>, span: Span) -> StmtKind {
        self.resolve_jump(jump, name).unwrap_or_else(|message| {
            self.error(span, message);
            StmtKind::Block(Vec::new())
        })
    }

    fn resolve_jump(&mut self, jump: Jump, name: Option<ast::Ident>) -> Result<StmtKind, String> {
        let targets = &mut self.frame.targets;
        let position = targets.iter().rposition(|target| match name {
            Some(name) => target.name == Some(name.name),
            None => target.kind == TargetKind::Loop || (target.kind == TargetKind::Switch && jump == Jump::Break),
        });
        let position = position.ok_or_else(|| missing_target(jump, name))?;
        if let (Jump::Continue, TargetKind::Do { is_continued }) = (jump, &mut targets[position].kind) {
            *is_continued = true;
        }
        if let Some(what) = targets[position + 1..].iter().find_map(Target::barrier) {
            let keyword = if jump == Jump::Break { "break" } else { "continue" };
            return Err(format!("'{keyword}' cannot transfer control out of {what}"));
        }
        let Target { kind, label, .. } = targets[position];
        match (jump, kind) {
            (Jump::Break, _) => Ok(StmtKind::Break(label)),
            (Jump::Continue, TargetKind::Loop | TargetKind::Do { .. }) => Ok(StmtKind::Continue(label)),
            (Jump::Continue, _) => Err("'continue' can only name a loop or a 'do'".to_owned()),
        }
    }

    pub(super) fn fallthrough(&self, span: Span) -> StmtKind {
        let mut reachable = self.frame.targets.iter().rev().take_while(|target| target.barrier().is_none());
        if !reachable.any(|target| target.kind == TargetKind::Switch) {
            self.error(span, "'fallthrough' is only allowed inside a 'switch'");
        }
        StmtKind::Fallthrough
    }

    pub(super) fn return_statement(&mut self, value: Option<&'static ast::Expr>, span: Span) -> StmtKind {
        if let Some(what) = self.frame.targets.iter().rev().find_map(Target::barrier) {
            self.error(span, format!("'return' cannot transfer control out of {what}"));
            return StmtKind::Return(None);
        }
        let result = self.frame.results.ty;
        match (self.frame.kind, value) {
            (FrameKind::TopLevel, _) => self.error(span, "'return' is only allowed inside a function"),
            (FrameKind::Initializer { is_failable }, Some(value)) => match value.without_parens().kind {
                ast::ExprKind::Nil if is_failable => return StmtKind::Fail,
                ast::ExprKind::Nil => {
                    self.error(span, "only a failable initializer can return 'nil'; declare it 'init?'")
                }
                _ => self.error(value.span, "'nil' is the only value that an initializer can return"),
            },
            (_, Some(value)) => {
                return self
                    .open_nil(value)
                    .unwrap_or_else(|| StmtKind::Return(Some(self.return_value(Term::Source(value)))));
            }
            (_, None) if matches!(result.kind(), TyKind::Var(_)) => self.frame.results.ty = Ty::void(),
            (_, None) if result.is_void() || result.has_error() => {}
            (FrameKind::Closure, None) if result.optional_payload().is_some_and(Ty::is_void) => {
                return StmtKind::Return(Some(build::void(span).converted(result)));
            }
            (_, None) => self.error(span, format!("'return' needs a value of type '{}' here", self.show(result))),
        }
        StmtKind::Return(None)
    }
}

fn missing_target(jump: Jump, name: Option<ast::Ident>) -> String {
    match (name, jump) {
        (Some(name), _) => format!("cannot find label '{}' in scope", name.name),
        (None, Jump::Continue) => "'continue' is only allowed inside a loop".to_owned(),
        (None, Jump::Break) => {
            "'break' is only allowed inside a loop or a 'switch'; leaving an 'if' or 'do' takes a label".to_owned()
        }
    }
}
