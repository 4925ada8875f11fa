//! Functions: a declaration of the symbol, or of a wrapper in the glue if there is none that Swift can call.

use clang::{Entity, Linkage, PrintingPolicyFlag, Type};

use crate::records::{is_passed_as_bytes, passes_bytes};
use crate::renames::rename_function;
use crate::translate::Output;
use crate::types::{Position, Types, is_variadic};

pub(crate) fn translate<'tu>(function: Entity<'tu>, types: &Types<'tu>, out: &mut Output) -> Option<()> {
    let (name, ty) = (function.get_name()?, function.get_type()?);
    let params: Vec<Type> = function.get_arguments()?.iter().filter_map(Entity::get_type).collect();
    let imported = params.iter().map(|&param| Some(types.import_parameter(param)?.spelled(Position::Outermost)));
    let imported: Vec<String> = imported.collect::<Option<_>>()?;
    let mut spelled: Vec<String> = imported.iter().map(|ty| format!("_: {ty}")).collect();
    let result = types.import(function.get_result_type()?)?.spelled(Position::Outermost);
    if !out.claim(&name, false, function) {
        return None;
    }
    let attribute = if is_variadic(ty) {
        spelled.push("_: Any...".to_owned());
        "@available(*, unavailable, message: \"a variadic C function cannot be called; use one that takes a va_list\")"
            .to_owned()
    } else if function.get_linkage() == Some(Linkage::Internal) || function.is_inline_function() || passes_bytes(ty) {
        format!("@_extern(c, \"{}\")", wrap(function, &name, &params, out)?)
    } else {
        out.has_external_functions = true;
        format!("@_extern(c, \"{}\")", function.get_mangled_name()?)
    };
    let result = if never_returns(function) { "Swift.Never" } else { &result };
    out.line(format!("{attribute} @discardableResult public func `{name}`({}) -> {result}", spelled.join(", ")));
    if !is_variadic(ty) {
        rename_function(function, &name, &imported, result, out);
    }
    Some(())
}

fn never_returns(function: Entity) -> bool {
    let declaration = function.get_pretty_printer().set_flag(PrintingPolicyFlag::UseTerseOutput, true).print();
    let ty = function.get_type().map(|ty| ty.get_canonical_type().get_display_name()).unwrap_or_default();
    declaration.contains("_Noreturn") || ty.ends_with("__attribute__((noreturn))")
}

/// Adds a function to the glue that Swift can call and that forwards to this one, and gives its symbol.
fn wrap(function: Entity, name: &str, params: &[Type], out: &mut Output) -> Option<String> {
    let symbol = format!("_apus_{}_{name}", out.module.name);
    // The type by which Swift passes a value, and the real one if they differ.
    let mut carrier = |ty: Type, role: &str| {
        let real = format!("__typeof__({})", ty.get_display_name());
        let Some(size) = ty.get_sizeof().ok().filter(|_| is_passed_as_bytes(ty)) else { return (real, None) };
        out.glue += &format!("struct {symbol}_{role} {{ char bytes[{size}]; }};\n");
        (format!("struct {symbol}_{role}"), Some(real))
    };
    let reinterpret =
        |value: &str, ty: &str| format!("((union {{ __typeof__({value}) from; {ty} to; }}){{ {value} }}).to");
    let (mut declared, mut arguments) = (Vec::new(), Vec::new());
    for (position, &param) in params.iter().enumerate() {
        let name = format!("a{position}");
        let (passed, real) = carrier(param, &name);
        declared.push(format!("{passed} {name}"));
        arguments.push(real.map_or(name.clone(), |real| reinterpret(&name, &real)));
    }
    let (result, real) = carrier(function.get_result_type()?, "result");
    let call = format!("({name})({})", arguments.join(", "));
    let value = if real.is_some() { reinterpret(&call, &result) } else { call };
    // An `inline` function may have no code of its own anywhere.
    out.glue += &format!("__attribute__((flatten)) {result} {symbol}({}) {{ return {value}; }}\n", declared.join(", "));
    Some(symbol)
}
