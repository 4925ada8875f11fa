//! The module of the C library.

use std::fmt::Write;

use crate::Module;

pub const GLIBC: &str = "Glibc";

/// The functions of `math.h` that get an overload for each other type, by the number of their arguments.
const UNARY: [&str; 26] = [
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "cbrt",
    "cos",
    "cosh",
    "erf",
    "erfc",
    "exp",
    "exp2",
    "expm1",
    "log",
    "log10",
    "log1p",
    "log2",
    "logb",
    "nearbyint",
    "rint",
    "sin",
    "sinh",
    "tan",
    "tanh",
    "tgamma",
];
const BINARY: [&str; 6] = ["atan2", "copysign", "fdim", "hypot", "nextafter", "pow"];

/// What the overlay declares in place of the C declaration.
const REPLACED: [&str; 13] = [
    "pthread_self",
    "pthread_getspecific",
    "open",
    "openat",
    "fcntl",
    "ioctl",
    "sem_open",
    "sqrt",
    "fabs",
    "floor",
    "ceil",
    "round",
    "trunc",
];

pub fn glibc() -> Module {
    let mut overlay = [include_str!("../overlay/Glibc.swift"), include_str!("../overlay/Fields.swift")].concat();
    let declaration = "@_disfavoredOverload @_transparent public func";
    for (ty, suffix) in [("Float", "f"), ("Float80", "l")] {
        for name in UNARY {
            _ = writeln!(overlay, "{declaration} {name}(_ x: {ty}) -> {ty} {{ {name}{suffix}(x) }}");
        }
        for name in BINARY {
            _ = writeln!(overlay, "{declaration} {name}(_ x: {ty}, _ y: {ty}) -> {ty} {{ {name}{suffix}(x, y) }}");
        }
        _ = writeln!(overlay, "{declaration} nan(_ tag: String) -> {ty} {{ nan{suffix}(tag) }}");
    }
    let declaration = "@_disfavoredOverload public func";
    for (ty, suffix) in [("Float", "f"), ("Double", ""), ("Float80", "l")] {
        _ = writeln!(
            overlay,
            "{declaration} lgamma(_ x: {ty}) -> ({ty}, Int) {{ _withInteger {{ lgamma{suffix}_r(x, $0) }} }}
{declaration} remquo(_ x: {ty}, _ y: {ty}) -> ({ty}, Int) {{ _withInteger {{ remquo{suffix}(x, y, $0) }} }}
{declaration} ldexp(_ x: {ty}, _ n: Int) -> {ty} {{ scalbn(x, n) }}"
        );
    }
    Module {
        name: GLIBC.to_owned(),
        source: include_str!("../overlay/Glibc.h").to_owned(),
        libraries: Vec::new(),
        overlay,
        replaced: REPLACED.to_vec(),
    }
}
