//! From written types to [`Ty`].

mod constraints;
mod existentials;
mod function;
mod members;
mod named;
mod packs;
mod specialize;
mod spelling;

use apus_diagnostics::Span;
use apus_syntax::ast::{self, Ident, TypeKind, TypeRepr, TypeSpecifier};
use apus_types::{DeclId, FunctionParam, GenericParamKind, GenericSignature, Known, Requirement, TupleElement, Ty};
use smallvec::SmallVec;

use crate::lookup::Reach;
use crate::{Resolver, Scope};
pub(crate) use function::ownership;

/// How much is known, and so how much is verified.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// Like `Structural`, but silent, and the associated types of concrete types are left as members.
    Unresolved,
    /// There is no signature yet: members of type parameters are taken on trust, and nothing is reduced.
    Structural,
    Interface(GenericSignature),
    /// Like `Interface`, and generic arguments must meet their requirements.
    Checked(GenericSignature),
}

/// Resolves the types written in one scope.
pub(crate) struct Lowering<'a> {
    resolver: &'a Resolver,
    scope: Scope,
    stage: Stage,
    /// Stands in for each `_` and omitted generic argument, where those are allowed.
    holes: Option<&'a mut dyn FnMut() -> Ty>,
    /// Collects what the generic types that are mentioned require of their arguments.
    pub(crate) inferred: Option<Vec<Requirement>>,
    /// Collects the types and aliases that are named.
    pub(crate) named: Option<Vec<DeclId>>,
}

/// Generic arguments, outermost first.
type Arguments = SmallVec<[Ty; 4]>;

impl Resolver {
    /// A written type, reduced. Faults are reported, and give the error type.
    pub fn resolve_type(&self, scope: Scope, repr: &TypeRepr) -> Ty {
        self.checked_lowering(scope).lower(repr)
    }

    /// Like `resolve_type`, with a type from `holes` for each `_`, omitted generic argument and `some`.
    /// Requirements on types that contain one are not checked.
    pub fn resolve_open_type(&self, scope: Scope, repr: &TypeRepr, holes: &mut dyn FnMut() -> Ty) -> Ty {
        if self.has_feature("ExistentialAny") {
            self.check_bare_protocols(scope, repr);
        }
        self.checked_lowering(scope).with_holes(holes).lower(repr)
    }

    /// The parameter of a closure.
    pub fn resolve_parameter(
        &self,
        scope: Scope,
        repr: &TypeRepr,
        specifiers: ast::ParamSpecifiers,
        is_variadic: bool,
        holes: &mut dyn FnMut() -> Ty,
    ) -> FunctionParam {
        self.checked_lowering(scope).with_holes(holes).parameter(repr, specifiers, is_variadic)
    }

    /// What a `throws` clause allows to be thrown: `Never` if there is none.
    pub fn resolve_thrown(&self, scope: Scope, throws: &ast::Throws) -> Ty {
        self.checked_lowering(scope).thrown(throws)
    }

    /// `base.Name<arguments>`
    pub fn resolve_member_type(
        &self,
        scope: Scope,
        base: Ty,
        name: Ident,
        arguments: &[TypeRepr],
        holes: &mut dyn FnMut() -> Ty,
    ) -> Ty {
        self.checked_lowering(scope).with_holes(holes).member(base, name, arguments)
    }

    pub(crate) fn checked_lowering(&self, scope: Scope) -> Lowering<'_> {
        Lowering::new(self, scope, Stage::Checked(self.signature(scope)))
    }

    pub(crate) fn interface_lowering(&self, decl: DeclId) -> Lowering<'_> {
        Lowering::new(self, self.scope_of(decl), Stage::Interface(self.cx.generic_signature(decl)))
    }

    pub(crate) fn structural_lowering(&self, decl: DeclId) -> Lowering<'_> {
        Lowering::new(self, self.scope_of(decl), Stage::Structural)
    }

    pub(crate) fn unresolved_lowering(&self, decl: DeclId) -> Lowering<'_> {
        Lowering::new(self, self.scope_of(decl), Stage::Unresolved)
    }
}

impl<'a> Lowering<'a> {
    pub(crate) fn new(resolver: &'a Resolver, scope: Scope, stage: Stage) -> Self {
        Lowering { resolver, scope, stage, holes: None, inferred: None, named: None }
    }

    pub(crate) fn with_holes(self, holes: &'a mut dyn FnMut() -> Ty) -> Self {
        Lowering { holes: Some(holes), ..self }
    }

    fn signature(&self) -> Option<GenericSignature> {
        match self.stage {
            Stage::Interface(signature) | Stage::Checked(signature) => Some(signature),
            Stage::Unresolved | Stage::Structural => None,
        }
    }

    fn reduce(&self, ty: Ty) -> Ty {
        self.signature().map_or(ty, |signature| self.resolver.cx.reduce(ty, signature))
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Ty {
        if self.stage != Stage::Unresolved {
            self.resolver.diagnostics.error(span, message);
        }
        Ty::error()
    }

    fn text(&self, ty: Ty) -> String {
        ty.display_in(self.resolver.cx, self.generic_params()).to_string()
    }

    fn generic_params(&self) -> GenericSignature {
        self.scope.decl.map(|decl| self.resolver.cx.generic_params(decl)).unwrap_or_default()
    }

    fn hole(&mut self) -> Option<Ty> {
        self.holes.as_mut().map(|holes| holes())
    }

    pub(crate) fn lower(&mut self, repr: &TypeRepr) -> Ty {
        match self.lower_any_size(repr) {
            ty if ty.parts() > Ty::MAX_PARTS => self.error(repr.span, Ty::too_large_message()),
            ty => ty,
        }
    }

    fn lower_any_size(&mut self, repr: &TypeRepr) -> Ty {
        let span = repr.span;
        match &repr.kind {
            TypeKind::Named { base: None, name, arguments } => self.unqualified(*name, arguments, Reach::Inherited),
            TypeKind::Named { base: Some(base), name, arguments } => self.qualified(base, *name, arguments),
            TypeKind::Tuple(elements) => self.tuple(elements),
            TypeKind::Paren(inner) => self.lower(inner),
            TypeKind::Function(function) => self.function(function),
            TypeKind::Array(element) => {
                let element = self.lower(element);
                self.apply(DeclId::ARRAY, &[element], span)
            }
            TypeKind::Dictionary(key, value) => {
                let arguments = [self.lower(key), self.lower(value)];
                self.apply(DeclId::DICTIONARY, &arguments, span)
            }
            TypeKind::Optional(wrapped) | TypeKind::ImplicitlyUnwrapped(wrapped) => Ty::optional(self.lower(wrapped)),
            TypeKind::Metatype(instance) => {
                let ty = self.lower(instance);
                let is_boxed = matches!(instance.without_parens().kind, TypeKind::Existential(_))
                    || ty.is_existential() && self.names_type_parameter(instance);
                if ty.is_existential() && !is_boxed { Ty::existential_metatype(ty) } else { Ty::metatype(ty) }
            }
            TypeKind::ProtocolMetatype(instance) => match self.lower(instance) {
                ty if ty.is_existential() || ty.has_error() => Ty::metatype(ty),
                ty => self.error(span, format!("'.Protocol' applies only to a protocol, not to '{}'", self.text(ty))),
            },
            TypeKind::Composition(parts) => self.composition(parts),
            TypeKind::Opaque(_) => self.opaque(repr),
            TypeKind::Existential(constraint) => self.existential(constraint),
            TypeKind::Inverse(inverted) => self.inverse(inverted),
            TypeKind::Attributed { attributes, base } => self.attributed(attributes, base),
            TypeKind::Specified { specifier, base } => match specifier {
                TypeSpecifier::Nonisolated => function::on_callers_actor(self.lower(base)),
                TypeSpecifier::Sending | TypeSpecifier::Const => self.lower(base),
                _ => self.error(span, format!("'{}' may only be used on a parameter", <&str>::from(specifier))),
            },
            TypeKind::PackExpansion(_) => {
                self.error(span, "'repeat' is only allowed in a tuple, a parameter or a list of generic arguments")
            }
            TypeKind::PackElement(pack) => self.pack_element(pack),
            TypeKind::InlineArray { count, element } => {
                let arguments = [self.scalar_argument(count, GenericParamKind::Integer), self.lower(element)];
                match self.resolver.cx.try_known(Known::InlineArray) {
                    Some(array) => self.apply(array, &arguments, span),
                    None => self.error(span, "'InlineArray' is not supported yet"),
                }
            }
            TypeKind::Integer(_) => self.error(span, "an integer is only allowed as a generic argument"),
            TypeKind::Placeholder => {
                self.hole().unwrap_or_else(|| self.error(span, "'_' cannot stand for a type here"))
            }
            TypeKind::Error => Ty::error(),
        }
    }

    fn tuple(&mut self, elements: &[ast::TupleTypeElement]) -> Ty {
        let mut lowered: Vec<TupleElement> = Vec::with_capacity(elements.len());
        for element in elements {
            let label = element.label.filter(|label| label.name != "_");
            if let Some(label) = label.filter(|label| lowered.iter().any(|other| other.label == Some(label.name))) {
                return self.error(label.span, format!("the tuple already has an element '{}'", label.name));
            }
            lowered.push(TupleElement { label: label.map(|label| label.name), ty: self.list_element(&element.ty) });
        }
        Ty::labeled_tuple(lowered)
    }
}
