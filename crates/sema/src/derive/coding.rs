//! Encodable, Decodable and CodingKey. These bodies are written as Swift, so that their calls are resolved by the
//! ordinary rules and reach a user's overloads. Types and keys appear in the text as placeholders.

use apus_diagnostics::{Diagnostic, Span};
use apus_resolve::{case_keys_name, coded_properties, payload_keys};
use apus_typed::{Expr, ExprKind};
use apus_types::{Context, DeclId, DeclKind, Implicit, Known, Ty};
use ustr::{Ustr, ustr};

use crate::body::Checker;
use crate::build::metatype;
use crate::checks::exhaustiveness::payload_types;
use crate::solver::Host;

/// The statements of a derived member whose one parameter is named `argument`. `None` after an error.
pub fn source(checker: &mut Checker, member: DeclId) -> Option<String> {
    let cx = checker.cx;
    let (decl, nominal) = (cx.decl(member), cx.parent_nominal(member)?);
    let is_decoding = match decl.implicit? {
        Implicit::Decode => true,
        Implicit::Encode => false,
        implicit => return Some(key_member(cx, nominal, implicit)),
    };
    let mut writer =
        Writer { checker, cx, nominal, self_type: cx.self_type(member), is_decoding, span: decl.span, placeholders: 0 };
    let keys = writer.key_type(ustr("CodingKeys"))?;
    let open = if is_decoding { "let container = try" } else { "var container =" };
    let start = format!("{open} argument.container(keyedBy: {})\n", writer.type_name(keys));
    let rest = if cx.decl(nominal).kind == DeclKind::Enum { writer.cases(keys) } else { writer.properties(keys) };
    Some(start + &rest?)
}

fn key_member(cx: &Context, nominal: DeclId, implicit: Implicit) -> String {
    let has_raw = |known| cx.raw_type(nominal) == Some(cx.known_type(known));
    let each_case = |line: fn(Ustr) -> String| {
        cx.enum_cases(nominal).iter().map(|&case| line(cx.decl(case).name)).collect::<String>()
    };
    let by_raw_value = || "guard let key = Self(rawValue: argument) else { return nil }\nself = key".to_owned();
    match implicit {
        Implicit::KeyString if has_raw(Known::String) => "return rawValue".to_owned(),
        Implicit::KeyInt if has_raw(Known::Int) => "return rawValue".to_owned(),
        Implicit::InitKeyString if has_raw(Known::String) => by_raw_value(),
        Implicit::InitKeyInt if has_raw(Known::Int) => by_raw_value(),
        Implicit::KeyString => {
            format!("switch self {{\n{}}}", each_case(|name| format!("case .`{name}`: return ##\"{name}\"##\n")))
        }
        Implicit::InitKeyString => {
            each_case(|name| format!("if argument == ##\"{name}\"## {{ self = .`{name}`; return }}\n")) + "return nil"
        }
        _ => "return nil".to_owned(),
    }
}

struct Writer<'a> {
    checker: &'a mut Checker,
    cx: &'static Context,
    nominal: DeclId,
    self_type: Ty,
    is_decoding: bool,
    span: Span,
    placeholders: usize,
}

impl Writer<'_> {
    fn protocol(&self) -> Known {
        if self.is_decoding { Known::Decodable } else { Known::Encodable }
    }

    fn fail<T>(&self, at: Span, reason: String) -> Option<T> {
        let message =
            format!("type '{}' does not conform to protocol '{:?}'", self.cx.decl(self.nominal).name, self.protocol());
        self.checker.diagnostics().emit(Diagnostic::error(self.span, message).with_note(at, reason));
        None
    }

    fn placeholder(&mut self, value: Expr) -> Ustr {
        self.placeholders += 1;
        let name = ustr(&format!("$placeholder{}", self.placeholders));
        self.checker.declare_alias(name, value);
        name
    }

    fn type_name(&mut self, ty: Ty) -> Ustr {
        self.placeholder(metatype(ty, self.span))
    }

    fn key_type(&self, name: Ustr) -> Option<Ty> {
        let &decl = self.cx.members_named(self.nominal, name).first()?;
        let ty = self.cx.reduce(self.cx.interface_type(decl), self.checker.signature);
        let is_enum = ty.nominal_decl().is_some_and(|keys| self.cx.decl(keys).kind == DeclKind::Enum);
        if is_enum && self.cx.conforms(ty, self.cx.known(Known::CodingKey), self.checker.signature) {
            return Some(ty);
        }
        self.fail(self.cx.decl(decl).span, format!("'{name}' must be an enum that conforms to 'CodingKey'"))
    }

    /// Each case of a key type, as an expression, with the position among `names` of what it is the key of.
    fn keys(&mut self, keys: Ty, names: &[Ustr]) -> Option<Vec<(Ustr, usize)>> {
        let cases = self.cx.enum_cases(keys.nominal_decl()?);
        let key = |&case: &DeclId| {
            let decl = self.cx.decl(case);
            let Some(position) = names.iter().position(|&name| name == decl.name) else {
                return self.fail(decl.span, format!("the key '{}' matches nothing that is stored", decl.name));
            };
            Some((
                self.placeholder(Expr::new(ExprKind::EnumCase { case, arguments: Vec::new() }, keys, self.span)),
                position,
            ))
        };
        cases.iter().map(key).collect()
    }

    /// The call that reads a value from a container, or writes `value` to it.
    fn transfer(&mut self, container: &str, key: Ustr, value: &str, ty: Ty, at: Span) -> Option<String> {
        let (plain, suffix) = ty.optional_payload().map_or((ty, ""), |payload| (payload, "IfPresent"));
        if !self.cx.conforms(plain, self.cx.known(self.protocol()), self.checker.signature) {
            let shown = ty.display_in(self.cx, self.checker.signature);
            return self.fail(at, format!("'{shown}' does not conform to '{:?}'", self.protocol()));
        }
        Some(match self.is_decoding {
            true => format!("try {container}.decode{suffix}({}, forKey: {key})", self.type_name(plain)),
            false => format!("try {container}.encode{suffix}({value}, forKey: {key})"),
        })
    }

    fn properties(&mut self, keys: Ty) -> Option<String> {
        let (names, properties): (Vec<_>, Vec<_>) = coded_properties(self.cx, self.nominal).unzip();
        let (keys, mut text) = (self.keys(keys, &names)?, String::new());
        for (position, &property) in properties.iter().enumerate().filter(|_| self.is_decoding) {
            if !keys.iter().any(|&(_, keyed)| keyed == position)
                && !self.checker.resolver().is_default_initializable(property)
            {
                return self.fail(
                    self.cx.decl(property).span,
                    format!("'{}' has neither a key nor a default value", names[position]),
                );
            }
        }
        for (key, position) in keys {
            let decl = self.cx.decl(properties[position]);
            let ty = self.cx.reduce(self.cx.interface_type(properties[position]), self.checker.signature);
            if self.is_decoding && decl.storage.is_let && decl.storage.has_initial_value {
                continue;
            }
            let place = format!("self.`{}`", decl.name);
            let call = self.transfer("container", key, &place, ty, decl.span)?;
            text += &if self.is_decoding { format!("{place} = {call}\n") } else { call + "\n" };
        }
        Some(text)
    }

    fn cases(&mut self, keys: Ty) -> Option<String> {
        let cases = self.cx.enum_cases(self.nominal);
        let names: Vec<_> = cases.iter().map(|&case| self.cx.decl(case).name).collect();
        let mut text = String::new();
        for (key, position) in self.keys(keys, &names)? {
            text += &self.case(cases[position], key)?;
        }
        let context =
            |description| format!(".init(codingPath: container.codingPath, debugDescription: \"{description}\")");
        Some(if self.is_decoding {
            let error = context("Invalid number of keys found, expected one.");
            let mismatch =
                format!("throw Swift.DecodingError.typeMismatch({}, {error})", self.type_name(self.self_type));
            format!(
                "let keys = container.allKeys\nguard keys.count == 1 else {{ {mismatch} }}\nswitch keys[0] {{\n{text}}}"
            )
        } else {
            let error = context("Case cannot be encoded because it is not defined in CodingKeys.");
            format!("switch self {{\n{text}default: throw Swift.EncodingError.invalidValue(self, {error})\n}}")
        })
    }

    fn case(&mut self, case: DeclId, key: Ustr) -> Option<String> {
        let (decl, keys) = (self.cx.decl(case), self.key_type(case_keys_name(self.cx, case))?);
        let names: Vec<_> = payload_keys(self.cx, case).collect();
        let types = payload_types(self.cx, self.self_type, case, self.checker.signature);
        let nested = format!("container.nestedContainer(keyedBy: {}, forKey: {key})", self.type_name(keys));
        let mut calls = vec![None; names.len()];
        for (key, position) in self.keys(keys, &names)? {
            calls[position] =
                Some(self.transfer("nested", key, &format!("value{position}"), types[position], decl.span)?);
        }
        let parenthesized =
            |parts: Vec<String>| if names.is_empty() { String::new() } else { format!("({})", parts.join(", ")) };
        if !self.is_decoding {
            let bindings = parenthesized((0..names.len()).map(|position| format!("let value{position}")).collect());
            let calls: String = calls.into_iter().flatten().map(|call| call + "\n").collect();
            return Some(format!("case .`{}`{bindings}:\nvar nested = {nested}\n{calls}", decl.name));
        }
        if let Some(position) =
            (0..names.len()).find(|&position| calls[position].is_none() && decl.params[position].default.is_none())
        {
            return self.fail(decl.span, format!("'{}' has neither a key nor a default value", names[position]));
        }
        let labelled = |(label, call): (Option<Ustr>, Option<String>)| {
            Some(label.map_or(String::new(), |label| format!("`{label}`: ")) + &call?)
        };
        let arguments = parenthesized(decl.labels().zip(calls).filter_map(labelled).collect());
        Some(format!("case .`{0}`:\nlet nested = try {nested}\nself = .`{0}`{arguments}\n", decl.name))
    }
}
