//! Seeded random Swift programs, for comparing optimization levels with each other and with swiftc.
//!
//! A program prints a digest of the values it computed and, if its objects count their deinitializers, how many are
//! left, which must be none. It never prints anything that depends on when an object dies.

mod vocabulary;

use std::collections::HashMap;
use std::fmt::Write;

use fastrand::Rng;
use vocabulary::{GENERIC_EXPRESSIONS, STATEMENTS, TYPES, Type};

const FUNCTIONS: usize = 3;

#[derive(Clone)]
struct Variable {
    name: String,
    ty: &'static Type,
    is_mutable: bool,
    /// Whether a closure may capture it. Only the others are passed `inout`, so that accesses never overlap.
    is_capturable: bool,
}

#[derive(Clone)]
struct Function {
    name: String,
    /// Each with whether it is `inout`.
    params: Vec<(&'static Type, bool)>,
    result: &'static Type,
    is_async: bool,
}

struct Generator {
    rng: Rng,
    functions: Vec<Function>,
    scope: Vec<Variable>,
    names: usize,
    is_async: bool,
    /// The type that `return` takes; none in a closure, which neither returns early nor throws.
    result: Option<&'static Type>,
}

/// One source file that runs a program for each seed. The first seed decides what they share.
pub fn programs(seeds: std::ops::Range<u64>) -> String {
    let mut shared = Rng::with_seed(seeds.start);
    let (counts_deinits, is_async) = (shared.bool(), shared.u8(..4) == 0);
    let mut text = include_str!("prelude.swift").replace("DEINIT", &counts_deinits.to_string());
    for seed in seeds {
        let mut generator = Generator {
            rng: Rng::with_seed(seed),
            functions: Vec::new(),
            scope: Vec::new(),
            names: 0,
            is_async: false,
            result: None,
        };
        // Any function may call any other, so there are cycles; `fuel` ends them.
        (0..FUNCTIONS)
            .for_each(|index| generator.announce(format!("f{seed}_{index}"), is_async && index >= FUNCTIONS / 2));
        generator.functions.clone().iter().for_each(|function| text += &generator.function(function));
        (generator.scope, generator.result) = (Vec::new(), None);
        let entry = generator.functions[FUNCTIONS - 1].clone();
        let (call, effects) = (generator.call(&entry), if is_async { ("async", "await") } else { ("", "") });
        _ = writeln!(text, "func run{seed}() {} {{\n{call}}}", effects.0);
        _ = writeln!(
            text,
            "(fuel, trace) = (200, 0)\n{} run{seed}()\nShared.node = nil\nprint({seed}, trace, live)",
            effects.1
        );
    }
    // With the globals emptied, any object that is left at exit has leaked.
    text + "(Shared.items, Shared.name) = ([], \"\")\n"
}

fn type_for(letter: char) -> &'static Type {
    TYPES.iter().find(|ty| ty.letter == letter.to_ascii_lowercase()).expect("templates name only known types")
}

impl Generator {
    fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        self.rng.choice(items)
    }

    fn any_type(&mut self) -> &'static Type {
        &TYPES[self.rng.usize(..TYPES.len())]
    }

    fn declare(&mut self, ty: &'static Type, is_mutable: bool, is_capturable: bool) -> String {
        self.names += 1;
        self.scope.push(Variable { name: format!("v{}", self.names), ty, is_mutable, is_capturable });
        format!("v{}", self.names)
    }

    fn variable(&mut self, ty: &Type, fits: impl Fn(&Variable) -> bool) -> Option<String> {
        let names: Vec<String> =
            self.scope.iter().filter(|it| it.ty.letter == ty.letter && fits(it)).map(|it| it.name.clone()).collect();
        self.choose(&names).cloned()
    }

    /// Fails when the template needs a place and there is none.
    fn fill(&mut self, template: &str, depth: u32) -> Option<String> {
        let (mut text, mut places, mut rest) = (String::new(), HashMap::new(), template);
        while let Some(first) = rest.chars().next() {
            let hole = rest
                .as_bytes()
                .get(..3)
                .filter(|hole| hole[0] == b'{' && hole[2] == b'}')
                .map(|hole| char::from(hole[1]));
            match hole {
                None => text.push(first),
                Some('#') => text += &self.rng.u8(..9).to_string(),
                Some(letter) if letter.is_lowercase() => text += &self.expression(type_for(letter), depth),
                Some(letter) => {
                    let place = places.get(&letter).cloned().or_else(|| self.place(type_for(letter)))?;
                    text += &place;
                    places.insert(letter, place);
                }
            }
            rest = &rest[if hole.is_some() { 3 } else { first.len_utf8() }..];
        }
        Some(text)
    }

    fn place(&mut self, ty: &Type) -> Option<String> {
        let within = self.choose(ty.places).filter(|_| self.rng.bool()).and_then(|template| self.fill(template, 0));
        within.or_else(|| self.variable(ty, |it| it.is_mutable))
    }

    fn expression(&mut self, ty: &Type, depth: u32) -> String {
        let template = match self.rng.u8(..8) {
            0..4 if depth > 0 => self.choose(ty.expressions).map(|&template| template.to_owned()),
            4 if depth > 0 => {
                self.choose(GENERIC_EXPRESSIONS).map(|template| template.replace("{?}", &format!("{{{}}}", ty.letter)))
            }
            _ => None,
        };
        let built = template.and_then(|template| self.fill(&template, depth - 1));
        built.or_else(|| self.variable(ty, |_| true)).or_else(|| self.fill(ty.literal, 0)).unwrap_or_default()
    }

    fn announce(&mut self, name: String, is_async: bool) {
        let params: Vec<_> = (0..self.rng.usize(1..4)).map(|_| (self.any_type(), self.rng.u8(..4) == 0)).collect();
        let result = self.any_type();
        self.functions.push(Function { name, params, result, is_async });
    }

    fn function(&mut self, function: &Function) -> String {
        let is_async = function.is_async;
        (self.scope, self.is_async, self.result) = (Vec::new(), is_async, Some(function.result));
        let param = |&(ty, is_inout): &(&'static Type, bool)| {
            let mark = if is_inout {
                "inout "
            } else if ty.letter == 'f' {
                "@escaping "
            } else {
                ""
            };
            format!("_ {}: {mark}{}", self.declare(ty, is_inout, !is_inout), ty.name)
        };
        let params = function.params.iter().map(param).collect::<Vec<_>>().join(", ");
        let (inlining, effects) =
            (if self.rng.bool() { "@inline(never) " } else { "" }, if is_async { "async throws" } else { "throws" });
        let exhausted = self.expression(function.result, 0);
        let mut text = format!("{inlining}func {}({params}) {effects} -> {} {{\n", function.name, function.result.name);
        _ = writeln!(text, "fuel -= 1\nguard fuel > 0 else {{ return {exhausted} }}");
        (0..self.rng.usize(3..7)).for_each(|_| text += &self.statement(2));
        text += &self.digests();
        text + &format!("return {}\n}}\n", self.expression(function.result, 2))
    }

    fn digests(&mut self) -> String {
        let observed = self.scope.iter().filter(|_| self.rng.u8(..3) != 0);
        observed.map(|variable| format!("note(digest({}))\n", variable.name)).collect()
    }

    fn block(&mut self, depth: u32) -> String {
        let outer = self.scope.len();
        let text = (0..self.rng.usize(1..4)).map(|_| self.statement(depth)).collect();
        self.scope.truncate(outer);
        text
    }

    fn statement(&mut self, depth: u32) -> String {
        let ty = self.any_type();
        let statement = match self.rng.u8(..if depth == 0 { 13 } else { 19 }) {
            0..4 => {
                let (value, is_mutable, is_capturable) =
                    (self.expression(ty, 2), self.rng.u8(..4) != 0, self.rng.bool());
                Some(format!(
                    "{} {}: {} = {value}",
                    if is_mutable { "var" } else { "let" },
                    self.declare(ty, is_mutable, is_capturable),
                    ty.name
                ))
            }
            // A function kept in a variable that it captures would be a cycle.
            4..6 if ty.letter != 'f' => self.fill(
                &format!("do {{ let e: {} = {{{}}}; {{{}}} = e }}", ty.name, ty.letter, ty.letter.to_ascii_uppercase()),
                2,
            ),
            4..10 => self.choose(STATEMENTS).and_then(|template| self.fill(template, 1)),
            10..13 => self.callable().map(|function| self.call(&function)),
            13 => Some(format!(
                "if {} & 1 == 0 {{\n{}}} else {{\n{}}}",
                self.expression(type_for('i'), 1),
                self.block(depth - 1),
                self.block(depth - 1)
            )),
            14 | 15 => Some(self.repetition(depth)),
            16 => Some(self.closure()),
            17 => self
                .result
                .and_then(|result| self.fill(&format!("if {{i}} & 7 == 0 {{ return {{{}}} }}", result.letter), 1)),
            _ => self.result.and_then(|_| self.fill("if {i} & 7 == 1 { throw Fault(code: {i}, culprit: {n}) }", 1)),
        };
        statement.unwrap_or_else(|| format!("note(digest({}))", self.expression(ty, 2))) + ";\n"
    }

    fn repetition(&mut self, depth: u32) -> String {
        if self.rng.u8(..3) == 0 {
            let count = self.rng.u8(..4);
            return format!("for _ in 0..<{count} {{\n{}}}", self.block(depth - 1));
        }
        let (sequence, element) = [('a', 'i'), ('l', 'n'), ('g', 'a')][self.rng.usize(..3)];
        let sequence = self.expression(type_for(sequence), 1);
        let text = format!(
            "for {} in ({sequence}) {{\n{}}}",
            self.declare(type_for(element), false, true),
            self.block(depth - 1)
        );
        self.scope.pop();
        text
    }

    /// Its body calls no other function, and changes only what no caller can be in the middle of changing.
    fn closure(&mut self) -> String {
        let capturable = self.scope.iter().filter(|it| it.is_capturable && it.ty.letter != 'f').cloned().collect();
        let outer =
            (std::mem::replace(&mut self.scope, capturable), self.result.take(), std::mem::take(&mut self.functions));
        let argument = self.declare(type_for('i'), false, true);
        let body = format!("{}return {}", self.block(0), self.expression(type_for('i'), 1));
        (self.scope, self.result, self.functions) = outer;
        match self.rng.bool() {
            true => {
                format!("let {} = {{ ({argument}: Int) -> Int in\n{body} }}", self.declare(type_for('f'), false, true))
            }
            false => format!("note(calling {{ () -> Int in\nlet {argument} = 1\n{body} }})"),
        }
    }

    fn callable(&mut self) -> Option<Function> {
        let functions: Vec<Function> =
            self.functions.iter().filter(|function| self.is_async || !function.is_async).cloned().collect();
        self.choose(&functions).cloned()
    }

    fn call(&mut self, function: &Function) -> String {
        let (mut text, mut args, outer) = ("do {\n".to_owned(), Vec::new(), self.scope.clone());
        for &(ty, _) in function.params.iter().filter(|param| param.1) {
            let name = self.variable(ty, |it| it.is_mutable && !it.is_capturable).unwrap_or_else(|| {
                let value = self.expression(ty, 1);
                let name = self.declare(ty, true, false);
                _ = writeln!(text, "var {name}: {} = {value}", ty.name);
                name
            });
            self.scope.retain(|it| it.name != name);
            args.push(format!("&{name}"));
        }
        let mut inouts = args.into_iter();
        let args: Vec<String> = function
            .params
            .iter()
            .map(|&(ty, is_inout)| is_inout.then(|| inouts.next()).flatten().unwrap_or_else(|| self.expression(ty, 1)))
            .collect();
        self.scope = outer;
        let awaiting = if function.is_async { "await " } else { "" };
        _ = writeln!(text, "let e = try {awaiting}{}({})", function.name, args.join(", "));
        let kept =
            self.variable(function.result, |it| it.is_mutable && it.ty.letter != 'f').filter(|_| self.rng.bool());
        text += &kept.map_or("note(digest(e))\n".to_owned(), |name| format!("{name} = e\n"));
        let rethrows = self.result.is_some() && self.rng.bool();
        text + if rethrows { "}" } else { "} catch { note(digest((error as? Fault)?.culprit)) }\n" }
    }
}
