//! Functions: a declaration of the symbol, or of a wrapper in the glue if there is no symbol.

use clang::{Entity, Linkage, PrintingPolicyFlag};

use crate::translate::Output;
use crate::types::{Position, Types, is_variadic};

pub(crate) fn translate<'tu>(function: Entity<'tu>, types: &Types<'tu>, out: &mut Output) -> Option<()> {
    let (name, ty) = (function.get_name()?, function.get_type()?);
    let params = function.get_arguments()?;
    let spelled = params
        .iter()
        .map(|param| Some(format!("_: {}", types.import_parameter(param.get_type()?)?.spelled(Position::Outermost))));
    let mut spelled: Vec<String> = spelled.collect::<Option<_>>()?;
    let result = types.import(function.get_result_type()?)?.spelled(Position::Outermost);
    if !out.claim(&name, false, function) {
        return None;
    }
    let attribute = if is_variadic(ty) {
        spelled.push("_: Any...".to_owned());
        "@available(*, unavailable, message: \"a variadic C function cannot be called; use one that takes a va_list\")"
            .to_owned()
    } else if function.get_linkage() == Some(Linkage::Internal) || function.is_inline_function() {
        format!("@_extern(c, \"{}\")", wrap(function, &name, &params, out)?)
    } else {
        format!("@_extern(c, \"{}\")", function.get_mangled_name()?)
    };
    let result = if never_returns(function) { "Swift.Never" } else { &result };
    out.line(format!("{attribute} @discardableResult public func `{name}`({}) -> {result}", spelled.join(", ")));
    Some(())
}

fn never_returns(function: Entity) -> bool {
    let declaration = function.get_pretty_printer().set_flag(PrintingPolicyFlag::UseTerseOutput, true).print();
    let ty = function.get_type().map(|ty| ty.get_canonical_type().get_display_name()).unwrap_or_default();
    declaration.contains("_Noreturn") || ty.ends_with("__attribute__((noreturn))")
}

/// Adds a function to the glue that forwards to an inline one, and gives its symbol.
fn wrap(function: Entity, name: &str, params: &[Entity], out: &mut Output) -> Option<String> {
    let symbol = format!("_apus_{}_{name}", out.module.name);
    let names: Vec<String> = (0..params.len()).map(|position| format!("a{position}")).collect();
    let declared = params
        .iter()
        .zip(&names)
        .map(|(param, name)| Some(format!("__typeof__({}) {name}", param.get_type()?.get_display_name())));
    let declared = declared.collect::<Option<Vec<_>>>()?.join(", ");
    let result = function.get_result_type()?.get_display_name();
    // An `inline` function that is not `static` may have no code of its own anywhere.
    if function.get_linkage() != Some(Linkage::Internal) {
        out.glue += "__attribute__((flatten)) ";
    }
    out.glue += &format!("__typeof__({result}) {symbol}({declared}) {{ return ({name})({}); }}\n", names.join(", "));
    Some(symbol)
}
