//! Chooses what to emit for each function of a module.

use std::cell::{Cell, RefCell};

use apus_diagnostics::Span;
use apus_sil::{Attributes, Function, Inlining, Origin, Signature, Typing};
use apus_typed::{Body, LocalId};
use apus_types::{BuiltinType, Callable, Context, DeclFlags, DeclId, Entry, Ty, TyKind};

use super::Family;
use super::deinit::{deinit_isolation, own_code};
use crate::analysis::variables::Variables;
use crate::analysis::{exclusivity, script};
use crate::unit::Unit;

/// The function of an origin, with its closures and local functions.
pub(crate) fn origin(unit: &Unit<'_>, origin: Origin) -> Vec<Function> {
    let cx = unit.cx;
    let main = unit.module.main.as_ref().filter(|_| origin == Origin::Main);
    let main = main.map(|main| script::localize(cx, unit.module, main));
    let (body, decl) = match origin {
        Origin::Main => (main.as_ref(), None),
        Origin::Declared(callable) => (unit.body(callable), Some(callable.decl)),
        _ => (None, None),
    };
    let self_type = decl.map_or_else(Ty::void, |decl| cx.self_type(decl).without_dynamic_self());
    let family = Family {
        unit,
        origin,
        generics: decl.map(|decl| cx.generic_signature(decl)).unwrap_or_default(),
        variables: body.map(|body| Variables::new(cx, body)).unwrap_or_default(),
        dynamic_self: Ty::metatype(self_type),
        closure_count: Cell::new(0),
        opened_count: Cell::new(0),
        finished: RefCell::default(),
    };
    let span = body.map(|body| body.function.span).or(unit.span_of(origin)).unwrap_or(Span::NONE);
    if let Origin::Declared(callable @ Callable { decl, entry: Entry::Deinit }) = origin
        && let Some(isolation) = deinit_isolation(cx, decl)
    {
        family.closure_count.set(own_code(cx, callable).closure);
        family.define(origin.into(), apus_sil::signature(cx, callable), Attributes::default(), span, |emitter| {
            emitter.schedule_deinit(decl, isolation)
        });
    }
    match (origin, body) {
        (_, Some(body)) => family.define_written(body),
        (Origin::Declared(callable), None) => family.define_generated(callable, span),
        (Origin::Witness { conformer, slot }, None) => family.define_witness(conformer, slot, span),
        (Origin::Override { implementation, slot }, None) => family.define_override(implementation, slot, span),
        (Origin::GlobalInitializer(variable), None) => {
            family.define(origin.into(), Signature::procedure(), Attributes::default(), span, |emitter| {
                emitter.initialize_global(variable)
            });
        }
        (Origin::Main, None) => {}
    }
    let mut functions = family.finished.take();
    functions.sort_by_key(|function| (function.id.origin != origin, function.id.closure));
    functions
}

/// Whether C would call a function just as Swift does: it takes and returns nothing but numbers and pointers.
fn has_c_signature(cx: &Context, function: DeclId) -> bool {
    let typing = Typing::new(cx, cx.generic_signature(function));
    let is_scalar = |ty: Ty| {
        let ty = ty
            .optional_payload()
            .filter(|&pointer| typing.fields(pointer)[..] == [Ty::builtin(BuiltinType::RawPointer)])
            .unwrap_or(ty);
        typing.is_trivial(ty) && matches!(*typing.fields(ty), [field] if matches!(field.kind(), TyKind::Builtin(_)))
    };
    cx.decl(function).parent.is_none()
        && typing.generics.is_empty()
        && cx.interface_type(function).as_function().is_some_and(|ty| {
            !ty.throws()
                && !ty.is_async
                && ty.params.iter().all(|param| !param.is_inout() && is_scalar(param.ty))
                && (ty.result.is_void() || is_scalar(ty.result))
        })
}

fn attributes(cx: &Context, Callable { decl: id, entry }: Callable) -> Attributes {
    let decl = cx.decl(id);
    let inlining = match entry {
        Entry::DefaultArgument(_) | Entry::InitialValue => return Attributes::default(),
        _ if decl.has(DeclFlags::TRANSPARENT) => Inlining::Transparent,
        _ if decl.has(DeclFlags::INLINE_ALWAYS) => Inlining::Always,
        _ if decl.has(DeclFlags::INLINE_NEVER) => Inlining::Never,
        _ => Inlining::Default,
    };
    let semantics = decl.attribute("_semantics").and_then(|attribute| attribute.args.first().copied());
    let exported = decl.cdecl_name().or(decl.defined_symbol().filter(|_| has_c_signature(cx, id)));
    Attributes { inlining, c_name: decl.extern_name().or(exported), semantics, ..Attributes::default() }
}

impl<'a> Family<'a> {
    fn define_written(&'a self, body: &'a Body) {
        let (cx, function) = (self.unit.cx, &body.function);
        exclusivity::check(self.unit, body, &self.variables, self.generics);
        match self.origin {
            Origin::Declared(callable) => {
                self.define(
                    own_code(cx, callable),
                    apus_sil::signature(cx, callable),
                    attributes(cx, callable),
                    function.span,
                    |emitter| {
                        emitter.role.callable = Some(callable);
                        emitter.role.implicit_super_init = body.implicit_super_init.as_ref();
                        emitter.assume_executor(callable.decl);
                        emitter.function(function);
                    },
                );
            }
            _ => self.define(
                self.origin.into(),
                Signature::procedure(),
                Attributes::default(),
                function.span,
                |emitter| emitter.main(function),
            ),
        }
        for (&callable, &function) in &self.variables.local_functions {
            let mut signature = apus_sil::signature(cx, callable);
            let captures = self.capture_params(Typing::new(cx, signature.generics), function);
            let attributes = Attributes { captures: captures.len() as u32, ..attributes(cx, callable) };
            signature.params.extend(captures);
            self.define(callable.into(), signature, attributes, function.span, |emitter| {
                emitter.assume_executor(callable.decl);
                emitter.function(function);
            });
        }
    }

    fn define_generated(&'a self, callable: Callable, span: Span) {
        let cx = self.unit.cx;
        let (signature, mut attributes) = (apus_sil::signature(cx, callable), attributes(cx, callable));
        if let Some(definition) = cx.decl(callable.decl).extern_name().and_then(|symbol| cx.symbol_definition(symbol)) {
            return self.define(callable.into(), signature, Attributes::default(), span, |emitter| {
                emitter.stand_for(callable.decl, definition)
            });
        }
        if callable.entry == Entry::Body {
            let (loc, body) = (self.unit.loc(span), apus_sil::Body::default());
            return self.finished.borrow_mut().push(Function { id: callable.into(), signature, attributes, loc, body });
        }
        if cx.decl(callable.decl).implicit == Some(apus_types::Implicit::MemberwiseInit) {
            attributes.inlining = Inlining::Transparent;
        }
        self.define(own_code(cx, callable), signature, attributes, span, |emitter| {
            emitter.role.callable = Some(callable);
            match callable.entry {
                Entry::Allocate | Entry::Initialize => emitter.generated_initializer(callable),
                Entry::Deinit => {
                    emitter.role.self_value = emitter.b.body.params().last().copied();
                    emitter.finish();
                }
                _ => emitter.generated_accessor(callable),
            }
        });
    }

    /// Whether a local is `self` in an initializer.
    pub(super) fn is_built_self(&self, local: LocalId) -> bool {
        let Origin::Declared(callable @ Callable { entry: Entry::Allocate | Entry::Initialize, .. }) = self.origin
        else {
            return false;
        };
        self.unit.body(callable).is_some_and(|body| body.function.self_local == Some(local))
    }
}
