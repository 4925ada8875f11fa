//! Saying why an expression has no solution.

use std::fmt::Display;

use apus_diagnostics::Diagnostic;
use apus_types::{Access, DeclId, DeclKind, Fixity, ModuleId, Ty};
use ustr::Ustr;

use super::arguments::{Mismatch, Parameters};
use super::blame::Explanation;
use super::candidates::is_static;
use super::constraint::{Callee, Conversion, Reason, Route};
use super::facts::Facts;
use super::forms::without_metatype;
use super::host::Purpose;
use super::literals::LiteralKind;
use super::system::System;
use super::tree::{Literal, NodeId, NodeKind, Scope};

const MAX_CANDIDATE_NOTES: usize = 4;

pub fn inaccessible(facts: &Facts, id: DeclId) -> String {
    let decl = facts.cx.decl(id);
    if let Some(import) = facts.resolver.missing_import(id, facts.scope.file) {
        return format!("'{}' needs '{import}' in this file", decl.full_name());
    }
    let level = match decl.access {
        Access::Private => "private",
        Access::FilePrivate => "fileprivate",
        Access::Package => "package",
        _ => "internal",
    };
    format!("'{}' is inaccessible due to '{level}' protection level", decl.full_name())
}

/// The end of a message about a name that was not found, given one that is spelled much like it.
pub fn suggestion(similar: Option<impl Display>) -> String {
    similar.map(|name| format!("; did you mean '{name}'?")).unwrap_or_default()
}

impl System<'_> {
    /// Reports the failure of the attempt that got furthest.
    pub fn report_failure(&mut self, root: NodeId) {
        let diagnostics = self.host.diagnostics();
        if self.vars.has_outgrown {
            return diagnostics.error(self.tree[root].span, Ty::too_large_message());
        }
        let Some(explanation) = self.search.failure.take().filter(|_| !self.search.is_exhausted()) else {
            let message = "this expression is too complex to type-check; split it, or write out some of its types";
            return diagnostics.error(self.tree[root].span, message);
        };
        let explanation = self.localize(explanation);
        match explanation.failure.reason {
            Reason::AlreadyReported => {}
            Reason::Statements(index) => {
                self.statements[index].diagnostics.drain(..).for_each(|error| diagnostics.emit(error))
            }
            _ => diagnostics.emit(self.explain(&explanation)),
        }
    }

    pub fn report_ambiguity(&self, node: NodeId) {
        self.host.diagnostics().error(self.tree.name_span(node), format!("ambiguous use of '{}'", self.name(node)));
    }

    fn name(&self, node: NodeId) -> Ustr {
        self.tree.reference(node).map_or("init".into(), |reference| reference.name)
    }

    fn explain(&self, explanation: &Explanation) -> Diagnostic {
        let node = explanation.failure.node;
        let show = |ty: Ty| self.facts.display(ty);
        let subject = self.subject(node);
        let message = match explanation.failure.reason {
            Reason::NoMember(base) => {
                return Diagnostic::error(self.tree.name_span(node), self.missing_member(node, base));
            }
            Reason::NoOverload { base, route } => return self.no_overload(node, base, route, explanation),
            Reason::Arguments(callee) => return self.bad_arguments(node, callee),
            Reason::Mismatch { from, to, how } => self.mismatch(from, to, how),
            Reason::NotEqual(a, b) => {
                format!("{subject} requires the types '{}' and '{}' to be the same", show(a), show(b))
            }
            Reason::NotConforming(ty, protocol) => self.not_conforming(node, &show(ty), protocol),
            Reason::NotClass(ty) => self.not_class(node, &show(ty)),
            Reason::Literal(ty, kind) => bad_literal(kind, &show(ty)),
            Reason::NoAssociatedType(ty, name) => self.no_associated_type(node, &show(ty), name),
            Reason::MissingInOut(ty) => {
                format!("passing a value of type '{}' to an inout parameter requires '&'", show(ty))
            }
            Reason::NeedlessInOut(ty) => {
                format!("'&' is used for a parameter of type '{}', which is not inout", show(ty))
            }
            Reason::NotCallable(ty) => self.not_callable(ty),
            Reason::NotPack => "'each' applies only to a pack, or to a tuple of one".into(),
            Reason::NotOptional(ty) => self.not_optional(node, &show(ty)),
            Reason::Unerasable => {
                format!("{subject} cannot be used on an existential, because its type depends on what that holds")
            }
            Reason::ClosureArity { expected } => self.wrong_arity(node, expected),
            Reason::Uninferred | Reason::Statements(_) | Reason::AlreadyReported => self.uninferred(node),
        };
        Diagnostic::error(self.tree[node].span, message)
    }

    fn not_conforming(&self, node: NodeId, ty: &str, protocol: DeclId) -> String {
        let protocol = self.facts.cx.decl(protocol).name;
        match self.tree.reference(node) {
            Some(reference) => format!("'{}' requires that '{ty}' conform to '{protocol}'", reference.name),
            None => format!("type '{ty}' does not conform to '{protocol}'"),
        }
    }

    fn not_class(&self, node: NodeId, ty: &str) -> String {
        match self.tree.reference(node) {
            Some(reference) => format!("'{}' requires that '{ty}' be a class type", reference.name),
            None => format!("a value of type '{ty}' is not an instance of a class"),
        }
    }

    fn no_associated_type(&self, node: NodeId, ty: &str, name: Ustr) -> String {
        match self.tree[node].kind {
            NodeKind::Array(_) | NodeKind::Dictionary(_) => {
                format!("cannot convert this collection literal to expected type '{ty}'")
            }
            _ => format!("type '{ty}' has no associated type '{name}'"),
        }
    }

    fn not_callable(&self, ty: Ty) -> String {
        match ty.metatype_instance() {
            Some(instance) => format!("type '{}' has no accessible initializers", self.facts.display(instance)),
            None if ty.optional_payload().is_some() => must_unwrap(&self.facts.display(ty), "be called"),
            None => format!("cannot call a value of non-function type '{}'", self.facts.display(ty)),
        }
    }

    fn not_optional(&self, node: NodeId, ty: &str) -> String {
        match self.tree[node].kind {
            NodeKind::BindOptional(_) => format!("cannot use optional chaining on a value of non-optional type '{ty}'"),
            NodeKind::Force(_) => format!("cannot force unwrap a value of non-optional type '{ty}'"),
            _ => format!("a conditional binding must have an optional value, not '{ty}'"),
        }
    }

    fn wrong_arity(&self, node: NodeId, expected: usize) -> String {
        let found = self.tree.closure(node).map_or(0, |closure| closure.params.len());
        let plural = if expected == 1 { "" } else { "s" };
        format!("this closure is expected to take {expected} argument{plural}, but takes {found}")
    }

    fn subject(&self, node: NodeId) -> String {
        self.tree.reference(node).map_or("this expression".into(), |reference| format!("'{}'", reference.name))
    }

    fn uninferred(&self, node: NodeId) -> String {
        match &self.tree[node].kind {
            NodeKind::Literal(Literal::Nil) => "'nil' requires a contextual type".into(),
            NodeKind::Array(_) | NodeKind::Dictionary(_) => {
                "the element type of this collection literal cannot be inferred; write its type".into()
            }
            NodeKind::Variable(_) | NodeKind::Use(_) | NodeKind::Closure(_) => {
                "cannot infer the type of a closure parameter; write its type".into()
            }
            NodeKind::Reference(member) if self.tree.is_implicit_member(node) => {
                format!("cannot infer the type in which to look up '.{}'", member.name)
            }
            NodeKind::Reference(_) | NodeKind::Type(_) => {
                format!("a generic parameter of {} could not be inferred", self.subject(node))
            }
            _ => "the type of this expression cannot be inferred without more context".into(),
        }
    }

    fn mismatch(&self, from: Ty, to: Ty, how: Conversion) -> String {
        let (found, expected) = (self.facts.display(from), self.facts.display(to));
        if from.optional_payload() == Some(to) {
            return must_unwrap(&found, &format!("be used as '{expected}'"));
        }
        let role = match how {
            Conversion::Assignment => return format!("cannot assign a value of type '{found}' to type '{expected}'"),
            Conversion::Contextual(Purpose::Return) => "return type",
            Conversion::Contextual(Purpose::Initialization) => "specified type",
            Conversion::Contextual(Purpose::Condition) => "condition type",
            Conversion::Contextual(Purpose::Throw) => "thrown type",
            Conversion::ImplicitResult => "closure result type",
            _ if how.is_argument() => "expected argument type",
            _ => "expected type",
        };
        format!("cannot convert a value of type '{found}' to {role} '{expected}'")
    }

    fn missing_member(&self, node: NodeId, base: Ty) -> String {
        let facts = &self.facts;
        let shown = facts.display(base);
        if let NodeKind::TupleElement(_, index) = self.tree[node].kind {
            return format!("value of type '{shown}' has no element '{index}'");
        }
        let name = self.name(node);
        let instance = without_metatype(base);
        let (owner, members) = (facts.display(instance), facts.resolver.all_members(instance, name, facts.signature));
        // The library's internals are not the user's concern.
        let is_known = |member: &&DeclId| member.module != ModuleId::SWIFT || facts.is_accessible(**member);
        match members.iter().find(is_known) {
            _ if instance.is_existential() && name == "init" => {
                return format!("type '{owner}' cannot be instantiated");
            }
            Some(&member) if !facts.is_accessible(member) => {
                return inaccessible(facts, member);
            }
            Some(&member) if instance == base && is_static(facts.cx.decl(member)) => {
                return format!("static member '{name}' cannot be used on an instance of type '{owner}'");
            }
            Some(&member) if instance != base && !is_static(facts.cx.decl(member)) => {
                return format!("instance member '{name}' cannot be used on type '{owner}'");
            }
            _ => {}
        }
        if base
            .optional_payload()
            .is_some_and(|payload| !facts.resolver.all_members(payload, name, facts.signature).is_empty())
        {
            return must_unwrap(&shown, &format!("refer to member '{name}'"));
        }
        let subject = if instance == base { "value of type" } else { "type" };
        match name.as_str() {
            "subscript" => format!("{subject} '{owner}' has no subscripts"),
            "init" => format!("type '{owner}' has no accessible initializers"),
            _ => {
                let hint = suggestion(facts.resolver.similar_member(facts.scope, instance, name));
                format!("{subject} '{owner}' has no member '{name}'{hint}")
            }
        }
    }

    fn no_overload(&self, node: NodeId, base: Option<Ty>, route: Route, explanation: &Explanation) -> Diagnostic {
        let facts = &self.facts;
        // A subscript's result comes from whichever overload was tried, not from what the context wants.
        let wanted = explanation.result.filter(|_| route == Route::Called || self.name(node) != "subscript");
        let result = wanted.map(|ty| format!(" to give '{}'", facts.display(ty))).unwrap_or_default();
        let types: Vec<String> = explanation.operands.iter().map(|&ty| facts.display(ty)).collect();
        let (span, name) =
            (self.tree.name_span(node), if route == Route::Called { "init".into() } else { self.name(node) });
        let decls = match (self.tree.reference(node).map(|reference| &reference.scope), base) {
            (Some(Scope::Operator(fixity)), _) => {
                let optionals = explanation.operands.iter().filter(|ty| ty.optional_payload().is_some()).count();
                let hint = if optionals == 1 && name != "??" {
                    "; the optional must be unwrapped, with '!' or '??'"
                } else {
                    ""
                };
                return Diagnostic::error(span, no_operator(name, *fixity, &types) + &result + hint);
            }
            (_, Some(base)) => facts.resolver.lookup_member(facts.scope, without_metatype(base), name),
            (Some(Scope::Decls(decls)), _) => decls.to_vec(),
            _ => Vec::new(),
        };
        let owner = base.map(|base| facts.display(without_metatype(base)));
        let callee = match (decls.first().map(|&decl| facts.cx.decl(decl).kind), owner) {
            (Some(DeclKind::Init), Some(owner)) => format!("initializer of '{owner}'"),
            (Some(DeclKind::Subscript), Some(owner)) => format!("subscript of '{owner}'"),
            (_, Some(owner)) => format!("'{name}' of '{owner}'"),
            (_, None) => format!("'{name}'"),
        };
        let message = match self.tree.arguments(node) {
            Some(arguments) => {
                let labeled = arguments
                    .iter()
                    .zip(&types)
                    .map(|(a, ty)| a.label.map_or(ty.clone(), |label| format!("{label}: {ty}")));
                format!("no {callee} takes the arguments ({})", labeled.collect::<Vec<_>>().join(", "))
            }
            None => format!("no {callee} has the type that is expected here"),
        };
        let sources = decls
            .iter()
            .filter_map(|&decl| Some((decl, facts.cx.decl(decl).span)).filter(|(_, at)| !at.is_none()))
            .take(MAX_CANDIDATE_NOTES);
        sources.fold(Diagnostic::error(span, message + &result), |error, (decl, at)| {
            let ty = facts.cx.interface_type(decl).display_in(facts.cx, facts.cx.generic_signature(decl));
            error.with_note(at, format!("'{}' has type '{ty}'", facts.cx.decl(decl).full_name()))
        })
    }

    fn bad_arguments(&self, node: NodeId, callee: Callee) -> Diagnostic {
        let parameters = match callee {
            Callee::Decl(decl) => self.facts.shape(decl).parameters(),
            Callee::Value(ty) => ty.as_function().map(|function| Parameters { types: &function.params, decls: &[] }),
        };
        let arguments = self.tree.arguments(node).unwrap_or_default();
        let span_of = |index: usize| self.tree[arguments[index].value].span;
        let label = |index: usize| parameters.and_then(|parameters| parameters.label(index));
        let (span, message) = match parameters.and_then(|parameters| parameters.match_arguments(arguments).err()) {
            Some(Mismatch::Missing(param)) => {
                let name = label(param).map_or(format!("#{}", param + 1), |label| format!("'{label}'"));
                (self.tree[node].span.last_byte(), format!("missing argument for parameter {name} in call"))
            }
            Some(Mismatch::Extra(argument)) => {
                let name = arguments[argument].label.map(|label| format!(" '{label}'")).unwrap_or_default();
                (span_of(argument), format!("extra argument{name} in call"))
            }
            Some(Mismatch::Label { argument, param }) => {
                let message = match (arguments[argument].label, label(param)) {
                    (Some(found), Some(expected)) => {
                        format!("incorrect argument label in call (have '{found}:', expected '{expected}:')")
                    }
                    (Some(found), None) => format!("extraneous argument label '{found}:' in call"),
                    (None, expected) => format!("missing argument label '{}:' in call", expected.unwrap_or_default()),
                };
                (span_of(argument), message)
            }
            None => (self.tree[node].span, "the arguments do not match the parameters".into()),
        };
        let error = Diagnostic::error(span, message);
        let Callee::Decl(decl) = callee else { return error };
        let decl = self.facts.cx.decl(decl);
        if decl.span.is_none() {
            return error;
        }
        error.with_note(decl.span, format!("'{}' is declared here", decl.full_name()))
    }
}

fn must_unwrap(ty: &str, purpose: &str) -> String {
    format!("a value of optional type '{ty}' must be unwrapped to {purpose}; use '?', '!' or '??'")
}

fn no_operator(name: Ustr, fixity: Option<Fixity>, types: &[String]) -> String {
    match (fixity, types) {
        (Some(Fixity::Infix), [a, b]) if a == b => {
            format!("binary operator '{name}' cannot be applied to two '{a}' operands")
        }
        (Some(Fixity::Infix), [a, b]) => {
            format!("binary operator '{name}' cannot be applied to operands of type '{a}' and '{b}'")
        }
        (Some(_), [a]) => format!("unary operator '{name}' cannot be applied to an operand of type '{a}'"),
        _ => format!("no operator '{name}' takes ({})", types.join(", ")),
    }
}

fn bad_literal(kind: LiteralKind, ty: &str) -> String {
    let kind = match kind {
        LiteralKind::Nil => return format!("'nil' cannot be used as a value of the non-optional type '{ty}'"),
        LiteralKind::Array => "an array",
        LiteralKind::Dictionary => "a dictionary",
        LiteralKind::Float => "a floating-point",
        LiteralKind::Integer => "an integer",
        LiteralKind::Boolean => "a Boolean",
        _ => "a string",
    };
    format!("cannot convert {kind} literal to expected type '{ty}'")
}
