//! Checks a pattern against the type of the value that it matches.

use apus_diagnostics::Span;
use apus_syntax::ast::{self, ExprKind as Syntax};
use apus_syntax::visit::{self, Visitor};
use apus_typed::{LocalId, LocalKind, Pattern, PatternKind};
use apus_types::{Known, TupleElement, Ty};
use ustr::{Ustr, ustr};

use super::Checker;
use crate::build;
use crate::solver::{Expected, Purpose, Term, shuffle, without_optionals};

#[derive(Default)]
pub struct Bindings {
    pub is_var: bool,
    /// What the pattern binds.
    pub locals: Vec<LocalId>,
    /// The variables of an alternative pattern, to be bound again.
    pub shared: Vec<LocalId>,
}

impl Bindings {
    pub fn sharing(locals: &[LocalId]) -> Bindings {
        Bindings { shared: locals.to_vec(), ..Bindings::default() }
    }
}

/// One element of a tuple pattern or of a case's payload, in either of its written forms.
#[derive(Clone, Copy)]
pub(super) enum Element {
    Pattern(&'static ast::TuplePatternElement),
    Expr(&'static ast::Argument),
}

impl Element {
    fn label(self) -> Option<ast::Ident> {
        match self {
            Element::Pattern(element) => element.label,
            Element::Expr(argument) => argument.label,
        }
    }
}

/// Wraps a pattern in `.some` until it matches values of `ty`.
pub(super) fn promoted(checker: &Checker, pattern: Pattern, ty: Ty) -> Pattern {
    match ty.optional_payload() {
        Some(payload) if pattern.ty != ty => build::some_pattern(checker.cx, promoted(checker, pattern, payload)),
        _ => pattern,
    }
}

/// The type itself, then each that it wraps as an optional.
pub(super) fn optional_levels(ty: Ty) -> impl Iterator<Item = Ty> {
    std::iter::successors(Some(ty), |ty| ty.optional_payload())
}

impl Checker {
    pub(super) fn pattern(&mut self, pattern: &'static ast::Pattern, ty: Ty, bindings: &mut Bindings) -> Pattern {
        let span = pattern.span;
        let kind = match &pattern.kind {
            ast::PatternKind::Wildcard => PatternKind::Wildcard,
            ast::PatternKind::Name(name) => match self.module.resolver.decl_at(pattern.id) {
                Some(global) => {
                    self.cx.set_interface_type(global, ty);
                    PatternKind::Global(global)
                }
                None => PatternKind::Bind(self.bind_name(*name, ty, bindings)),
            },
            ast::PatternKind::Binding { is_let, pattern } => {
                let outer = std::mem::replace(&mut bindings.is_var, !is_let);
                let inner = self.pattern(pattern, ty, bindings);
                bindings.is_var = outer;
                return inner;
            }
            ast::PatternKind::Tuple(elements) => {
                let elements: Vec<_> = elements.iter().map(Element::Pattern).collect();
                return self.tuple_pattern(&elements, ty, span, bindings);
            }
            ast::PatternKind::Is(target) => {
                PatternKind::Cast(Box::new(Pattern::new(PatternKind::Wildcard, self.cast_target(target, ty), span)))
            }
            ast::PatternKind::Expr(expr) => return self.expression_pattern(expr, ty, bindings),
        };
        Pattern::new(kind, ty, span)
    }

    fn bind_name(&mut self, name: ast::Ident, ty: Ty, bindings: &mut Bindings) -> LocalId {
        let named = |list: &[LocalId]| list.iter().copied().find(|local| self.locals[local.index()].name == name.name);
        if named(&bindings.locals).is_some() {
            self.error(name.span, format!("invalid redeclaration of '{}'", name.name));
        }
        let kind = if bindings.is_var { LocalKind::Var } else { LocalKind::Let };
        let local = named(&bindings.shared).unwrap_or_else(|| self.new_local(name.name, ty, kind, name.span));
        let other = self.locals[local.index()].ty;
        if other != ty && !other.has_error() && !ty.has_error() {
            let (ty, other) = (self.show(ty), self.show(other));
            self.error(
                name.span,
                format!("'{}' is bound to a '{ty}' here, but to a '{other}' in another pattern", name.name),
            );
        }
        bindings.locals.push(local);
        local
    }

    /// The target of a cast, which may leave its generic arguments to the subject.
    pub(super) fn cast_target(&mut self, target: &ast::TypeRepr, subject: Ty) -> Ty {
        let open = self.open_type(target);
        if !open.has_var() {
            return open;
        }
        let same = optional_levels(subject)
            .find(|level| level.nominal_decl().is_some() && level.nominal_decl() == open.nominal_decl());
        same.unwrap_or_else(|| self.module.resolver.resolve_type(self.scope, target))
    }

    pub(super) fn element(&mut self, element: Element, ty: Ty, bindings: &mut Bindings) -> Pattern {
        match element {
            Element::Pattern(element) => self.pattern(&element.pattern, ty, bindings),
            Element::Expr(argument) => self.expression_pattern(&argument.value, ty, bindings),
        }
    }

    /// Still binds the names of a faulty pattern, so that their uses cause no more errors.
    pub(super) fn mismatched(&mut self, elements: &[Element], span: Span, bindings: &mut Bindings) -> Pattern {
        let parts = elements.iter().map(|&element| self.element(element, Ty::error(), bindings)).collect();
        Pattern::new(PatternKind::Tuple(parts), Ty::error(), span)
    }

    pub(super) fn tuple_pattern(
        &mut self,
        elements: &[Element],
        ty: Ty,
        span: Span,
        bindings: &mut Bindings,
    ) -> Pattern {
        let may_fail = matches!(elements.first(), Some(Element::Expr(_)));
        let tuple = if may_fail { without_optionals(ty) } else { ty };
        let Some(types) = tuple.as_tuple().filter(|types| types.len() == elements.len()) else {
            if !ty.has_error() {
                let (count, ty) = (elements.len(), self.show(ty));
                self.error(span, format!("a tuple pattern of {count} elements cannot match a value of type '{ty}'"));
            }
            return self.mismatched(elements, span, bindings);
        };
        // Labels may reorder the elements.
        let written = |element: &Element| TupleElement { label: element.label().map(|label| label.name), ty };
        let order = shuffle(&elements.iter().map(written).collect::<Vec<_>>(), types);
        let parts = types.iter().enumerate().map(|(index, expected)| {
            let element = elements[order.as_ref().map_or(index, |order| order[index])];
            self.check_label(element, expected.label);
            self.element(element, expected.ty, bindings)
        });
        let pattern = Pattern::new(PatternKind::Tuple(parts.collect()), tuple, span);
        promoted(self, pattern, ty)
    }

    pub(super) fn check_label(&self, element: Element, expected: Option<Ustr>) {
        if let (Some(label), Some(expected)) = (element.label(), expected)
            && label.name != expected
        {
            self.error(label.span, format!("the label '{}' in this pattern must be '{expected}'", label.name));
        }
    }

    fn expression_pattern(&mut self, expr: &'static ast::Expr, ty: Ty, bindings: &mut Bindings) -> Pattern {
        let span = expr.span;
        let innermost = without_optionals(ty);
        let kind = match &expr.kind {
            Syntax::Pattern(pattern) => return self.pattern(pattern, ty, bindings),
            Syntax::Paren(inner) => return self.expression_pattern(inner, ty, bindings),
            Syntax::OptionalChain(inner) if matches!(inner.kind, Syntax::BindOptional(_)) => {
                return self.expression_pattern(inner, ty, bindings);
            }
            Syntax::Discard => PatternKind::Wildcard,
            Syntax::BindOptional(inner) => {
                if ty.optional_payload().is_none() && !ty.has_error() {
                    self.error(
                        span,
                        format!("a '?' pattern cannot match a value of the non-optional type '{}'", self.show(ty)),
                    );
                }
                let payload = self.expression_pattern(inner, ty.optional_payload().unwrap_or(Ty::error()), bindings);
                return build::some_pattern(self.cx, payload);
            }
            Syntax::Tuple(arguments) if innermost.as_tuple().is_some() || binds(expr) => {
                let elements: Vec<_> = arguments.iter().map(Element::Expr).collect();
                return self.tuple_pattern(&elements, ty, span, bindings);
            }
            Syntax::Cast { kind: ast::CastKind::Coerce, operand, ty: target, .. } => {
                let target = self.cast_target(target, ty);
                PatternKind::Cast(Box::new(self.expression_pattern(operand, target, bindings)))
            }
            Syntax::Nil if ty.optional_payload().is_some() => {
                PatternKind::EnumCase { case: build::optional_case(self.cx, "none"), payload: Vec::new() }
            }
            Syntax::Bool(value) if innermost == self.cx.known_type(Known::Bool) => {
                return promoted(self, Pattern::new(PatternKind::Boolean(*value), innermost, span), ty);
            }
            _ => {
                return self
                    .case_pattern(expr, ty, bindings)
                    .unwrap_or_else(|| self.match_operator(expr, ty, bindings));
            }
        };
        Pattern::new(kind, ty, span)
    }

    /// Any other expression is compared by `~=`.
    fn match_operator(&mut self, expr: &'static ast::Expr, ty: Ty, bindings: &mut Bindings) -> Pattern {
        let (span, inner) = (expr.span, inner_patterns(expr));
        if !inner.is_empty() || ty.has_error() {
            let callee = if let Syntax::Call { callee, .. } = &expr.kind { callee } else { expr };
            match &callee.kind {
                _ if ty.has_error() => {}
                Syntax::ImplicitMember(name) | Syntax::Member { name, .. } => {
                    self.error(name.base.span, format!("type '{}' has no case '{}'", self.show(ty), name.base.name));
                }
                _ => self.error(span, "a variable cannot be bound inside an expression"),
            }
            inner.into_iter().for_each(|pattern| _ = self.pattern(pattern, Ty::error(), bindings));
            return Pattern::new(PatternKind::Wildcard, Ty::error(), span);
        }
        let subject = self.temporary(ty, LocalKind::Let, span);
        let right = Box::new(Term::Typed(self.local_expr(subject, span)));
        let test = Term::Operator { name: ustr("~="), left: Box::new(Term::Source(expr)), right, span };
        let test = self.check(test, Expected::Type(self.cx.known_type(Known::Bool), Purpose::Pattern));
        let ty = if test.ty.has_error() { Ty::error() } else { ty };
        Pattern::new(PatternKind::Expression { subject, test: Box::new(test) }, ty, span)
    }
}

pub(super) fn binds(expr: &'static ast::Expr) -> bool {
    !inner_patterns(expr).is_empty()
}

fn inner_patterns(expr: &'static ast::Expr) -> Vec<&'static ast::Pattern> {
    struct Finder(Vec<&'static ast::Pattern>);
    impl Visitor<'static> for Finder {
        fn visit_block(&mut self, _: &'static ast::Block) {}

        fn visit_expr(&mut self, expr: &'static ast::Expr) {
            match &expr.kind {
                Syntax::Pattern(pattern) => self.0.push(pattern),
                _ => visit::walk_expr(self, expr),
            }
        }
    }
    let mut finder = Finder(Vec::new());
    finder.visit_expr(expr);
    finder.0
}
