//! SIL as text.

use std::fmt::{self, Display, Formatter};

use apus_types::{Context, Substitutions, Ty};

use crate::analysis::Cfg;
use crate::{Call, Callee, Exit, Function, Op, Ownership, Typing, Value, callable_name, function_name};

pub fn print(cx: &Context, function: &Function) -> String {
    Printer { typing: Typing::new(cx, function.signature.generics), function }.to_string()
}

pub fn print_type(typing: Typing<'_>, ty: Ty) -> String {
    ty.display_in(typing.cx, typing.generics).to_string()
}

struct Printer<'a> {
    typing: Typing<'a>,
    function: &'a Function,
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (cx, Function { id, signature, body, .. }) = (self.typing.cx, self.function);
        write!(f, "sil {}{}", function_name(cx, *id), cx.signature_text(signature.generics))?;
        if signature.is_async {
            write!(f, " async")?;
        }
        if let Some(thrown) = signature.thrown {
            write!(f, " throws({})", self.ty(thrown))?;
        }
        if let Some(yields) = signature.yields {
            write!(f, " yields({})", self.typed(yields.ty, self.typing.ownership_of(yields)))?;
        }
        writeln!(f, " -> {} {{", self.ty(signature.result))?;
        for block in Cfg::reverse_postorder(body) {
            let data = &body.blocks[block];
            writeln!(f, "{block}{}:", enclosed("(", data.params.iter().map(|&param| self.defined(param)), ")"))?;
            for inst in &data.insts {
                let results = enclosed("", inst.results.iter().map(|&result| self.defined(result)), " = ");
                writeln!(f, "  {results}{}{}", self.op(&inst.op), operands(&inst.args, inst.op.call()))?;
            }
            let terminator = &data.terminator;
            let (args, targets) =
                (operands(&terminator.args, terminator.exit.call()), enclosed(" -> ", &terminator.targets, ""));
            writeln!(f, "  {}{args}{targets}", self.exit(&terminator.exit))?;
        }
        writeln!(f, "}}")
    }
}

/// The items between `open` and `close`, or nothing when there are none.
fn enclosed(open: &str, items: impl IntoIterator<Item = impl Display>, close: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { String::new() } else { format!("{open}{}{close}", items.join(", ")) }
}

fn operands(args: &[Value], call: Option<&Call>) -> String {
    let is_consumed = |index| call.is_some_and(|call| call.consumes(index));
    enclosed(" ", (0..).zip(args).map(|(index, arg)| format!("{}{arg}", if is_consumed(index) { "+" } else { "" })), "")
}

fn flag(flag: impl fmt::Debug) -> String {
    format!("[{flag:?}]").to_lowercase()
}

impl Printer<'_> {
    fn ty(&self, ty: Ty) -> String {
        print_type(self.typing, ty)
    }

    fn typed(&self, ty: Ty, ownership: Ownership) -> String {
        let mark = match ownership {
            Ownership::Trivial => "",
            Ownership::Owned => "+",
            Ownership::Borrowed => "&",
            Ownership::Address => "*",
        };
        format!("{mark}{}", self.ty(ty))
    }

    fn defined(&self, value: Value) -> String {
        let data = self.function.body.values[value];
        format!("{value}: {}", self.typed(data.ty, data.ownership))
    }

    fn types(&self, types: Substitutions) -> String {
        enclosed(" <", types.iter().map(|&ty| self.ty(ty)), ">")
    }

    fn callee(&self, call: &Call) -> String {
        let cx = self.typing.cx;
        let callee = match call.callee {
            Callee::Function(id, types) => format!("`{}`{}", function_name(cx, id), self.types(types)),
            Callee::Witness(slot, types) => format!("witness `{}`{}", callable_name(cx, slot), self.types(types)),
            Callee::Method(slot, types) => format!("method `{}`{}", callable_name(cx, slot), self.types(types)),
            Callee::Value => "value".to_owned(),
        };
        if call.is_async { format!("[async] {callee}") } else { callee }
    }

    fn op(&self, op: &Op) -> String {
        let cx = self.typing.cx;
        let detail = match op {
            Op::Integer(bits) => bits.to_string(),
            Op::Float(bits) => format!("{:?}", f64::from_bits(*bits)),
            Op::Bytes(text) | Op::FailIf(text) | Op::Variable(text) => format!("{:?}", text.as_str()),
            Op::Builtin(builtin, types) => format!("{}{}", <&str>::from(builtin), self.types(*types)),
            Op::Aggregate(mode) | Op::Convert(mode) => flag(mode),
            Op::Field(index) | Op::FieldAddr(index) | Op::PayloadAddr(index) => index.to_string(),
            Op::Enum(case, mode) | Op::Payload(case, mode) => format!("{} {case}", flag(mode)),
            Op::GlobalAddr(decl) | Op::PropertyAddr(decl) => format!("`{}`", cx.qualified_name(*decl)),
            Op::Once(id) => format!("`{}`", function_name(cx, **id)),
            Op::Load(mode) => flag(mode),
            Op::Store(mode) => flag(mode),
            Op::BeginAccess(kind) | Op::CheckAccess(kind) => flag(kind),
            Op::MakeClosure(closure) => {
                let place = if closure.on_stack { "[stack] " } else { "" };
                format!("{place}`{}`{}", function_name(cx, closure.function), self.types(closure.substitutions))
            }
            Op::Apply(call) | Op::BeginApply(call) => self.callee(call),
            _ => return <&str>::from(op).to_owned(),
        };
        format!("{} {detail}", <&str>::from(op))
    }

    fn exit(&self, exit: &Exit) -> String {
        let detail = match exit {
            Exit::SwitchEnum(cases) => format!("{cases:?}"),
            Exit::TryApply(call) => self.callee(call),
            Exit::Trap(message) => format!("{:?}", message.as_str()),
            _ => return <&str>::from(exit).to_owned(),
        };
        format!("{} {detail}", <&str>::from(exit))
    }
}
