//! Type names, as `String(describing:)` and `String(reflecting:)` spell them.

use super::{Ty, list};
use crate::text::{Text, c_bytes, push_number};
use alloc::vec::Vec;
use apus_abi::{Kind, ProtocolDescriptor, Representation, TypeDescriptor, function_flags};

struct Printer {
    text: Vec<u8>,
    is_qualified: bool,
}

impl Ty {
    pub fn name(self, is_qualified: bool) -> Vec<u8> {
        let mut printer = Printer { text: Vec::new(), is_qualified };
        unsafe { printer.print(self) };
        printer.text
    }
}

impl Printer {
    fn push(&mut self, text: &str) {
        self.text.extend(text.as_bytes());
    }

    unsafe fn print(&mut self, ty: Ty) {
        let arguments = ty.arguments();
        match ty.kind() {
            Kind::Struct | Kind::Enum | Kind::Class => self.nominal(&*ty.record().head.cast(), arguments),
            Kind::Tuple => self.list("(", arguments, ")", |index| {
                let label = ty.label(index);
                if label.is_empty() { Vec::new() } else { [label, b": "].concat() }
            }),
            Kind::Function => self.function(ty),
            Kind::Metatype | Kind::ExistentialMetatype => {
                let instance = arguments[0];
                let is_existential = matches!(instance.kind(), Kind::Existential | Kind::ExistentialMetatype);
                let is_compound = match instance.kind() {
                    Kind::Existential => instance.protocols().len() + usize::from(instance.shape().has_superclass) > 1,
                    kind => kind == Kind::Function,
                };
                let (open, close) = if is_compound { ("(", ")") } else { ("", "") };
                self.list(open, arguments, close, |_| Vec::new());
                self.push(if is_existential && ty.kind() == Kind::Metatype { ".Protocol" } else { ".Type" });
            }
            Kind::Existential => self.existential(ty),
            Kind::Weak | Kind::Unowned | Kind::Unmanaged => self.print(arguments[0]),
            Kind::Integer => {
                let value = ty.record().head as i64;
                self.push(if value < 0 { "-" } else { "" });
                push_number(&mut self.text, value.unsigned_abs());
            }
            Kind::Box => self.push("__SwiftValue"),
            Kind::Pack => self.list("Pack{", arguments, "}", |_| Vec::new()),
            Kind::Expansion | Kind::Builtin | Kind::FixedArray | Kind::Parameter | Kind::Member => self.push("Builtin"),
        }
    }

    unsafe fn list(&mut self, open: &str, types: &[Ty], close: &str, prefix: impl Fn(usize) -> Vec<u8>) {
        self.push(open);
        for (index, &ty) in types.iter().enumerate() {
            self.push(if index > 0 { ", " } else { "" });
            self.text.extend(prefix(index));
            self.print(ty);
        }
        self.push(close);
    }

    unsafe fn nominal(&mut self, descriptor: &TypeDescriptor, arguments: &[Ty]) {
        let parent = descriptor.parent.as_ref();
        let (outer, own) = arguments.split_at(parent.map_or(0, |parent| parent.parameter_count.into()));
        if self.is_qualified {
            match parent {
                Some(parent) => self.nominal(parent, outer),
                None => self.text.extend(c_bytes(descriptor.module)),
            }
            self.push(".");
        }
        self.text.extend(c_bytes(descriptor.name));
        if !own.is_empty() {
            self.list("<", own, ">", |_| Vec::new());
        }
    }

    unsafe fn function(&mut self, ty: Ty) {
        let [parameters @ .., result, thrown] = ty.arguments() else { return };
        let has = |flag| ty.record().detail & flag != 0;
        self.push(if has(function_flags::C) { "@convention(c) " } else { "" });
        self.push(if has(function_flags::SENDABLE) { "@Sendable (" } else { "(" });
        for (index, &parameter) in parameters.iter().enumerate() {
            self.push(if index > 0 { ", " } else { "" });
            let (prefix, shown, suffix) = match c_bytes(ty.record().head.cast()).get(index) {
                Some(b'i') => ("inout ", parameter, ""),
                Some(b'o') => ("__owned ", parameter, ""),
                Some(b'v') => ("", parameter.arguments().first().copied().unwrap_or(parameter), "..."),
                _ => ("", parameter, ""),
            };
            self.list(prefix, &[shown], suffix, |_| Vec::new());
        }
        self.push(if has(function_flags::ASYNC) { ") async" } else { ")" });
        if thrown.kind() == Kind::Existential {
            self.push(" throws");
        } else if !thrown.is_uninhabited() {
            self.list(" throws(", &[*thrown], ")", |_| Vec::new());
        }
        self.push(" -> ");
        self.print(*result);
    }

    unsafe fn existential(&mut self, ty: Ty) {
        let shape = ty.shape();
        let (superclass, constraints) = ty.arguments().split_at(shape.has_superclass.into());
        self.push(if constraints.is_empty() { "" } else { "any " });
        let start = self.text.len();
        self.list("", superclass, "", |_| Vec::new());
        for &protocol in list(shape.protocols, shape.protocol_count.into()) {
            self.push(if self.text.len() > start { " & " } else { "" });
            self.text.extend(protocol_name(&*protocol, self.is_qualified));
        }
        if self.text.len() == start {
            self.push(match shape.representation {
                Representation::Class if self.is_qualified => "Swift.AnyObject",
                Representation::Class => "AnyObject",
                _ => "Any",
            });
        }
        if !constraints.is_empty() {
            let (members, is_qualified) = (list(shape.constraints.cast::<Ty>(), constraints.len()), self.is_qualified);
            self.list("<", constraints, ">", |index| {
                let member = members[index].record();
                let protocol: &ProtocolDescriptor = &*member.head.cast();
                let name = c_bytes(protocol.associated_types).split(|&byte| byte == b' ').nth(member.detail as usize);
                [b"Self.", &protocol_name(protocol, is_qualified)[..], b".", name.unwrap_or_default(), b" == "].concat()
            });
        }
    }
}

unsafe fn protocol_name(protocol: &ProtocolDescriptor, is_qualified: bool) -> Vec<u8> {
    let name = c_bytes(protocol.name);
    if is_qualified { [c_bytes(protocol.module), b".", name].concat() } else { name.to_vec() }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_append_type_name(target: &mut Text, ty: Ty, is_qualified: bool) {
    target.push(&ty.name(is_qualified));
}
