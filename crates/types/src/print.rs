//! Types, signatures and declarations as text.

use std::fmt::{self, Write as _};

use crate::{
    Ability, Context, Convention, DeclId, DeclKind, Existential, FunctionType, GenericParamKind, GenericSignature,
    Ownership, Requirement, Ty, TyKind,
};

/// A type as Swift source spells it.
#[derive(Clone, Copy)]
pub struct TyDisplay<'a> {
    cx: &'a Context,
    ty: Ty,
    signature: GenericSignature,
}

impl Ty {
    /// Shows generic parameters by number, as `τ_0_1`.
    pub fn display(self, cx: &Context) -> TyDisplay<'_> {
        self.display_in(cx, GenericSignature::EMPTY)
    }

    /// Shows generic parameters by their names in `signature`.
    pub fn display_in(self, cx: &Context, signature: GenericSignature) -> TyDisplay<'_> {
        TyDisplay { cx, ty: self, signature }
    }
}

fn separated<T>(
    f: &mut fmt::Formatter<'_>,
    separator: &str,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut fmt::Formatter<'_>, T) -> fmt::Result,
) -> fmt::Result {
    items.into_iter().enumerate().try_for_each(|(index, item)| {
        f.write_str(if index == 0 { "" } else { separator })?;
        write(f, item)
    })
}

impl TyDisplay<'_> {
    fn of(&self, ty: Ty) -> Self {
        TyDisplay { ty, ..*self }
    }

    fn list(&self, f: &mut fmt::Formatter<'_>, types: &[Ty]) -> fmt::Result {
        separated(f, ", ", types, |f, &ty| write!(f, "{}", self.of(ty)))
    }

    /// Writes a type that a postfix such as `?` follows.
    fn operand(&self, f: &mut fmt::Formatter<'_>, ty: Ty) -> fmt::Result {
        let is_bare = match ty.kind() {
            TyKind::Existential(_) => ty == Ty::any() || ty == Ty::any_object(),
            TyKind::Function(_) | TyKind::ExistentialMetatype(_) | TyKind::Opaque { .. } => false,
            _ => true,
        };
        if is_bare { write!(f, "{}", self.of(ty)) } else { write!(f, "({})", self.of(ty)) }
    }

    fn nominal(&self, f: &mut fmt::Formatter<'_>, id: DeclId, args: &[Ty]) -> fmt::Result {
        let decl = self.cx.decl(id);
        let (outer, own) = args.split_at(args.len().saturating_sub(decl.generic_params.len()));
        if let Some(parent) = self.cx.parent_nominal(id) {
            self.nominal(f, parent, outer)?;
            f.write_char('.')?;
        }
        f.write_str(&decl.name)?;
        if own.is_empty() {
            return Ok(());
        }
        f.write_char('<')?;
        self.list(f, own)?;
        f.write_char('>')
    }

    fn function(&self, f: &mut fmt::Formatter<'_>, function: FunctionType) -> fmt::Result {
        match function.isolation {
            crate::FunctionIsolation::None => {}
            crate::FunctionIsolation::Global(actor) => write!(f, "@{} ", self.cx.decl(actor).name)?,
            crate::FunctionIsolation::Caller => f.write_str("nonisolated(nonsending) ")?,
        }
        f.write_str(if function.is_sendable { "@Sendable " } else { "" })?;
        f.write_str(if function.convention == Convention::C { "@convention(c) (" } else { "(" })?;
        separated(f, ", ", function.params, |f, param| {
            f.write_str(match param.ownership {
                Ownership::Borrowed => "",
                Ownership::Owned => "consuming ",
                Ownership::InOut => "inout ",
            })?;
            f.write_str(if param.is_isolated { "isolated " } else { "" })?;
            f.write_str(if param.is_sending { "sending " } else { "" })?;
            if param.is_variadic {
                return write!(f, "{}...", self.of(param.argument_type()));
            }
            f.write_str(if param.is_autoclosure { "@autoclosure " } else { "" })?;
            let is_escaping = param.ty.as_function().is_some_and(|function| function.is_escaping);
            write!(f, "{}{}", if is_escaping && !param.is_inout() { "@escaping " } else { "" }, self.of(param.ty))
        })?;
        f.write_str(if function.is_async { ") async" } else { ")" })?;
        if function.thrown == Ty::any_error() {
            f.write_str(" throws")?;
        } else if function.throws() {
            write!(f, " throws({})", self.of(function.thrown))?;
        }
        write!(f, " -> {}{}", if function.has_sending_result { "sending " } else { "" }, self.of(function.result))
    }

    /// Writes `P & Q`, after `keyword` unless it is `Any` or `AnyObject`.
    fn composition(&self, f: &mut fmt::Formatter<'_>, keyword: &str, existential: &Existential) -> fmt::Result {
        let suppressed = Ability::ALL.into_iter().filter(|&ability| existential.suppresses(ability));
        let suppressed: Vec<String> = suppressed.map(|ability| format!("~{}", ability.name())).collect();
        if existential.protocols.is_empty() && !suppressed.is_empty() {
            return write!(f, "{keyword}{}", suppressed.join(" & "));
        }
        if existential.protocols.is_empty() && existential.superclass.is_none() {
            return f.write_str(if existential.any_object { "AnyObject" } else { "Any" });
        }
        f.write_str(keyword)?;
        if let Some(class) = existential.superclass {
            write!(f, "{} & ", self.of(class))?;
        }
        separated(f, " & ", existential.protocols, |f, protocol| {
            self.nominal(f, protocol, &[])?;
            let primaries = self.cx.decl(protocol).primary_associated_types().iter();
            let constraint = |name| existential.constraints.iter().find(|c| c.name == name).map(|c| c.ty);
            let args: Vec<Ty> = primaries.filter_map(|&name| constraint(name)).collect();
            if args.is_empty() {
                return Ok(());
            }
            f.write_char('<')?;
            self.list(f, &args)?;
            f.write_char('>')
        })?;
        suppressed.iter().try_for_each(|name| write!(f, " & {name}"))?;
        f.write_str(if existential.any_object { " & AnyObject" } else { "" })
    }
}

impl fmt::Display for TyDisplay<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self.ty.kind() {
            TyKind::Nominal { decl, args } => match (decl, &*args) {
                (DeclId::OPTIONAL, &[wrapped]) => {
                    self.operand(f, wrapped)?;
                    f.write_char('?')
                }
                (DeclId::ARRAY, &[element]) => write!(f, "[{}]", self.of(element)),
                (DeclId::DICTIONARY, &[key, value]) => write!(f, "[{} : {}]", self.of(key), self.of(value)),
                _ => self.nominal(f, decl, &args),
            },
            TyKind::Tuple(elements) => {
                f.write_char('(')?;
                separated(f, ", ", elements, |f, element| match element.label {
                    Some(label) => write!(f, "{label}: {}", self.of(element.ty)),
                    None => write!(f, "{}", self.of(element.ty)),
                })?;
                f.write_char(')')
            }
            TyKind::Function(function) => self.function(f, function),
            TyKind::Metatype(instance) => {
                self.operand(f, instance)?;
                f.write_str(".Type")
            }
            TyKind::Existential(existential) => self.composition(f, "any ", &existential),
            TyKind::ExistentialMetatype(instance) => write!(f, "{}.Type", self.of(instance)),
            TyKind::Param { depth, index } => match self.signature.position(depth, index) {
                Some(position) => {
                    let param = self.signature.params[position];
                    write!(f, "{}{}", if param.kind == GenericParamKind::Pack { "each " } else { "" }, param.name)
                }
                None => write!(f, "τ_{depth}_{index}"),
            },
            TyKind::Member { base, name } => {
                self.operand(f, base)?;
                write!(f, ".{name}")
            }
            TyKind::Opened { existential, .. } => write!(f, "@opened({})", self.of(existential)),
            TyKind::Opaque { decl, index, args } => {
                let bound = self.cx.opaque_bounds(decl).get(usize::from(index)).copied().unwrap_or_else(Ty::any);
                let bound = self.cx.substitute_in(bound, decl, args, self.signature);
                f.write_str("some ")?;
                match bound.as_existential() {
                    Some(existential) => self.composition(f, "", existential),
                    None => self.of(bound).fmt(f),
                }
            }
            TyKind::DynamicSelf(_) => f.write_str("Self"),
            TyKind::Builtin(builtin) => write!(f, "Builtin.{}", <&str>::from(builtin)),
            TyKind::Weak(referent) => write!(f, "@weak {}", self.of(referent)),
            TyKind::Unowned(referent) => write!(f, "@unowned {}", self.of(referent)),
            TyKind::Unmanaged(referent) => write!(f, "@unmanaged {}", self.of(referent)),
            TyKind::Box(content) => write!(f, "@box {}", self.of(content)),
            TyKind::Pack(elements) => {
                f.write_str("Pack{")?;
                self.list(f, &elements)?;
                f.write_char('}')
            }
            TyKind::PackExpansion { pattern, .. } => write!(f, "repeat {}", self.of(pattern)),
            TyKind::FixedArray { count, element } => {
                write!(f, "Builtin.FixedArray<{}, {}>", self.of(count), self.of(element))
            }
            TyKind::Integer(value) => write!(f, "{value}"),
            TyKind::Var(_) => f.write_char('_'),
            TyKind::Error => f.write_str("<<error type>>"),
        }
    }
}

impl Context {
    /// `T: Equatable` or `T == Int`.
    pub fn requirement_text(&self, requirement: Requirement, signature: GenericSignature) -> String {
        let show = |ty: Ty| ty.display_in(self, signature);
        match requirement {
            Requirement::Conforms(subject, protocol) => format!("{}: {}", show(subject), self.decl(protocol).name),
            Requirement::Superclass(subject, class) => format!("{}: {}", show(subject), show(class)),
            Requirement::AnyObject(subject) => format!("{}: AnyObject", show(subject)),
            Requirement::SameType(left, right) => format!("{} == {}", show(left), show(right)),
            Requirement::SameShape(left, right) => format!("(repeat ({}, {})): Any", show(left), show(right)),
        }
    }

    /// `<T, U where T: Equatable>`, or nothing for the empty signature.
    pub fn signature_text(&self, signature: GenericSignature) -> String {
        if signature.is_empty() {
            return String::new();
        }
        let params: Vec<String> =
            signature.params.iter().map(|p| p.ty().display_in(self, signature).to_string()).collect();
        let requirements: Vec<String> =
            signature.requirements.iter().map(|&r| self.requirement_text(r, signature)).collect();
        let clause = if requirements.is_empty() { "" } else { " where " };
        format!("<{}{clause}{}>", params.join(", "), requirements.join(", "))
    }

    /// `Array.insert(_:at:)`: the full name after those of the enclosing declarations, without the module.
    pub fn qualified_name(&self, id: DeclId) -> String {
        let decl = self.decl(id);
        match (decl.kind, decl.parent) {
            (DeclKind::Extension, _) => self.extended_nominal(id).map(|n| self.qualified_name(n)).unwrap_or_default(),
            (_, Some(parent)) => format!("{}.{}", self.qualified_name(parent), decl.full_name()),
            (_, None) => decl.full_name(),
        }
    }
}
