//! Functions and accessors, whether members, global or local.

use apus_diagnostics::Span;
use apus_resolve::Syntax;
use apus_syntax::ast;
use apus_typed::{Function, LocalId, LocalKind, Stmt};
use apus_types::{
    Callable, DeclFlags, DeclId, DeclKind, Entry, FunctionParam, FunctionType, Known, ModuleId, Ownership, Ty, TyKind,
};
use ustr::ustr;

use super::names::Meaning;
use super::results::Results;
use super::{Checker, Frame, FrameKind};
use crate::build;
use crate::checks::throwing::Rethrown;
use crate::module::accessor_entry;

impl Checker {
    /// The code of a declaration in a block, checked in the block's scope.
    pub(super) fn local_functions(&mut self, decl: DeclId) -> Vec<Stmt> {
        let inner = self.module.resolver.scope_of(decl);
        let outer = (std::mem::replace(&mut self.scope, inner), self.signature);
        self.signature = self.module.resolver.signature(inner);
        let functions = self.module.callables(decl).into_iter().filter_map(|callable| {
            let function = self.scoped(|checker| checker.callable(callable))?;
            Some(build::local_function(callable, function, self.cx.decl(decl).span))
        });
        let functions = functions.collect();
        (self.scope, self.signature) = outer;
        functions
    }

    pub(super) fn callable(&mut self, callable: Callable) -> Option<Function> {
        let (params, accessors): (&[ast::Param], &[ast::Accessor]) = match self.module.resolver.syntax(callable.decl) {
            Syntax::Func(_, func) if !matches!(callable.entry, Entry::DefaultArgument(_)) => {
                return self.function(callable, func);
            }
            Syntax::Func(_, func) => (&func.params, &[]),
            Syntax::Case(_, element) => (element.payload.as_deref()?, &[]),
            Syntax::Subscript(_, subscript) => (&subscript.params, &subscript.accessors),
            Syntax::Var(_, binding) => (&[], &binding.accessors),
            _ => return None,
        };
        if let Entry::DefaultArgument(index) = callable.entry {
            return self.default_argument(callable.decl, index as usize, params[index as usize].default.as_ref()?);
        }
        let accessor = accessors.iter().find(|accessor| accessor_entry(accessor.kind) == callable.entry)?;
        self.accessor(callable, accessor, params)
    }

    fn function(&mut self, callable: Callable, func: &'static ast::FuncDecl) -> Option<Function> {
        let decl = self.cx.decl(callable.decl);
        let ty = match decl.kind {
            DeclKind::Deinit => FunctionType::new([], Ty::void()),
            _ => *self.cx.interface_type(callable.decl).as_function()?,
        };
        let (self_local, params) = (self.declare_self(callable), self.declare_params(&func.params, &ty));
        if decl.has(DeclFlags::RETHROWS) {
            self.facts.rethrown.extend(params.iter().copied().map(Rethrown::Param));
        }
        let frame = match decl.kind {
            DeclKind::Init => Frame::new(
                FrameKind::Initializer { is_failable: decl.has(DeclFlags::FAILABLE) },
                Results::of(Ty::void()),
                ty.thrown,
            ),
            _ => Frame::new(FrameKind::Function, Results::of_declaration(ty.result, callable.decl), ty.thrown),
        };
        let wrapped = func
            .params
            .iter()
            .zip(&params)
            .filter_map(|(param, &local)| self.wrapped_param(&param.attributes, local, super::is_projected(param)));
        let prologue: Vec<_> = wrapped.collect();
        let mut function = self.framed(frame, self_local, params, func.name.span, func.body.as_ref()?, callable.decl);
        function.statements.splice(..0, prologue);
        Some(function)
    }

    fn framed(
        &mut self,
        frame: Frame,
        self_local: Option<LocalId>,
        params: Vec<LocalId>,
        span: Span,
        body: &'static ast::Block,
        decl: DeclId,
    ) -> Function {
        let builder = self
            .module
            .resolver
            .result_builder(decl)
            .filter(|_| frame.kind == FrameKind::Function && !frame.results.ty.is_void());
        let (statements, frame) = self.with_frame(frame, |checker| checker.function_body(body, builder));
        self.record_opaque_types(&frame.results, span);
        Function { self_local, params, statements, span, end: body.span.last_byte() }
    }

    fn accessor(
        &mut self,
        callable: Callable,
        accessor: &'static ast::Accessor,
        indices: &[ast::Param],
    ) -> Option<Function> {
        let (decl, declared) = (self.cx.decl(callable.decl), self.cx.interface_type(callable.decl));
        let ty =
            if decl.kind == DeclKind::Subscript { *declared.as_function()? } else { FunctionType::new([], declared) };
        // The observers of a wrapped property are closures in its setter, and share that `self`.
        let has_self = matches!(self.names.get(ustr("self")), Some(Meaning::Local(_)));
        let (element, self_local) = (ty.result, if has_self { None } else { self.declare_self(callable) });
        let value = self.declare_accessor_value(callable, accessor, element);
        let params = value.into_iter().chain(self.declare_params(indices, &ty)).collect();
        let frame = self.accessor_frame(callable, element);
        Some(self.framed(frame, self_local, params, decl.span, accessor.body.as_ref()?, callable.decl))
    }

    /// Declares `newValue` or `oldValue`, or the name that is written for it.
    fn declare_accessor_value(&mut self, callable: Callable, accessor: &ast::Accessor, ty: Ty) -> Option<LocalId> {
        let default = match callable.entry {
            Entry::Set | Entry::WillSet | Entry::Wrap => "newValue",
            Entry::DidSet => "oldValue",
            _ => return None,
        };
        let name = accessor.param.unwrap_or(ast::Ident { name: ustr(default), span: accessor.span.at_start() });
        let local = self.new_local(name.name, ty, LocalKind::Let, name.span);
        self.declare(local);
        if self.cx.decl(callable.decl).has(DeclFlags::IMPLICITLY_UNWRAPPED) {
            self.facts.implicitly_unwrapped.insert(local);
        }
        Some(local)
    }

    fn accessor_frame(&self, callable: Callable, element: Ty) -> Frame {
        let pointer = |known| Results::of(Ty::nominal(self.cx.known(known), &[element]));
        let (kind, results) = match callable.entry {
            Entry::Get => (FrameKind::Function, Results::of_declaration(element, callable.decl)),
            Entry::Address => (FrameKind::Function, pointer(Known::UnsafePointer)),
            Entry::MutableAddress => (FrameKind::Function, pointer(Known::UnsafeMutablePointer)),
            Entry::Read | Entry::Modify => {
                (FrameKind::Coroutine { element, is_mutable: callable.entry == Entry::Modify }, Results::of(Ty::void()))
            }
            _ => (FrameKind::Function, Results::of(Ty::void())),
        };
        let thrown = if callable.entry == Entry::Get { self.cx.getter_thrown(callable.decl) } else { Ty::never() };
        Frame::new(kind, results, thrown)
    }

    pub fn declare_self(&mut self, callable: Callable) -> Option<LocalId> {
        let (decl, nominal) = (self.cx.decl(callable.decl), self.cx.parent_nominal(callable.decl)?);
        let is_class = self.cx.is_class(nominal);
        let mut ty = self.cx.self_type(callable.decl);
        // The type of a lazy variable may be what is being inferred.
        if is_class
            && decl.kind != DeclKind::Deinit
            && !decl.storage.is_lazy
            && self.cx.interface_type(callable.decl).has_dynamic_self()
        {
            ty = Ty::new(TyKind::DynamicSelf(ty));
        }
        let kind = match self.cx.self_ownership(callable.decl, callable.entry) {
            Ownership::InOut => LocalKind::Inout,
            _ if is_class => LocalKind::Let,
            Ownership::Owned => LocalKind::Var,
            Ownership::Borrowed if decl.kind == DeclKind::Init || callable.entry == Entry::Wrap => LocalKind::Var,
            Ownership::Borrowed => LocalKind::Let,
        };
        let local = self.new_local(ustr("self"), if decl.is_static() { Ty::metatype(ty) } else { ty }, kind, decl.span);
        self.declare(local);
        Some(local)
    }

    fn declare_params(&mut self, params: &[ast::Param], ty: &FunctionType) -> Vec<LocalId> {
        let declare = |(param, declared): (&ast::Param, &FunctionParam)| {
            let kind = match param.specifiers.ownership {
                ast::Ownership::Inout => LocalKind::Inout,
                ast::Ownership::Consuming => LocalKind::Var,
                _ => LocalKind::Let,
            };
            let local = self.new_local(param.name.name, declared.ty, kind, param.name.span);
            self.note_annotation(local, Some(&param.ty));
            // The library is written with implicit copies of such parameters.
            self.locals[local.index()].needs_explicit_copy = self.cx.module() != ModuleId::SWIFT
                && matches!(param.specifiers.ownership, ast::Ownership::Borrowing | ast::Ownership::Consuming);
            match param.name.name.as_str() {
                "_" => {}
                "self" => self.declare(local),
                _ => self.declare_unique(local),
            }
            local
        };
        params.iter().zip(ty.params.iter()).map(declare).collect()
    }
}
