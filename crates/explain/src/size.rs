//! `--size`: what fills the executable, and why each part is in it.

use std::cmp::Reverse;
use std::fmt::Write;

use apus_irgen::ledger::{Event, Ledger};
use apus_sil::{Callee, FunctionId, Origin, callable_name, function_name};
use apus_types::{Callable, Context};
use indexmap::IndexMap;
use object::{Object, ObjectSection, ObjectSymbol, SectionFlags};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::Outcome;
use crate::program::{Form, Program, scratch_folder, source_name};
use crate::site::grouped;

/// How many parts are listed without `--all`.
const MOST_LISTED: usize = 25;
const LONGEST_CHAIN: usize = 6;
const UNLOADED: &str = "symbols and headers";

/// The symbols that code generation adds, by the start of their names.
const GENERATED: [(&[&str], &str); 4] = [
    (
        &["metadata of ", "descriptor of ", "pattern ", "shape"],
        "the type is cast, reflected on, allocated or a generic argument",
    ),
    (
        &["table of ", "vtable of ", "types in ", "entry of ", "general entry", "register entry"],
        "a dynamic call can reach it",
    ),
    (&["retain ", "release ", "destroy "], "it copies or destroys values of a type"),
    (&["$", "literal", "once"], "it is a global variable or a constant"),
];

#[derive(Serialize)]
pub struct Part {
    name: String,
    bytes: u64,
    group: String,
    reason: String,
}

/// The parts add up to the size of the file.
pub struct Contents {
    pub parts: Vec<Part>,
}

struct Liveness<'a> {
    cx: &'a Context,
    ledger: &'a Ledger,
    by_symbol: FxHashMap<&'a str, FunctionId>,
    slots: FxHashMap<FunctionId, Option<Callable>>,
    /// The first function that calls through each slot.
    slot_callers: FxHashMap<Callable, FunctionId>,
}

impl<'a> Liveness<'a> {
    fn new(cx: &'a Context, ledger: &'a Ledger) -> Self {
        let (mut by_symbol, mut slot_callers) = (FxHashMap::default(), FxHashMap::default());
        for (&id, emitted) in &ledger.functions {
            by_symbol.extend(emitted.symbols.iter().map(|symbol| (symbol.as_str(), id)));
            let body = &emitted.sil.body;
            for (at, _) in emitted.events.iter().filter(|(_, event)| *event == Event::DynamicCall) {
                if let Some(Callee::Witness(slot, _) | Callee::Method(slot, _)) = at.call(body).map(|call| call.callee)
                {
                    slot_callers.entry(slot).or_insert(id);
                }
            }
        }
        let slots = ledger.table_entries.iter().map(|&(slot, id)| (id, slot)).collect();
        Liveness { cx, ledger, by_symbol, slots, slot_callers }
    }

    /// How the program's own code leads to a function.
    fn reason(&self, mut id: FunctionId) -> String {
        let mut steps = Vec::new();
        while steps.len() < LONGEST_CHAIN {
            let slot = self.slots.get(&id).copied();
            let through_table = slot.flatten().and_then(|slot| {
                let how = format!("in a table for {}, called by", callable_name(self.cx, slot));
                Some((how, *self.slot_callers.get(&slot)?))
            });
            let directly = self.ledger.functions[&id].wanted_by.map(|user| ("used by".to_owned(), user));
            let Some((how, user)) = directly.or(through_table) else {
                let root = if id.origin == Origin::Main { "the entry point" } else { "exported to C" };
                steps.push(if slot.is_some() { "in the metadata of its type" } else { root }.to_owned());
                break;
            };
            steps.push(format!("{how} {}", source_name(self.cx, user)));
            if self.ledger.functions[&user].sil.loc.file.is_some() {
                break;
            }
            id = user;
        }
        steps.join(", ")
    }

    fn part(&self, symbol: &str, bytes: u64) -> Part {
        let part =
            |name: &str, group: &str, reason: String| Part { name: name.into(), bytes, group: group.into(), reason };
        if symbol == "main" {
            let group = format!("code of module {}", self.cx.module_name(self.cx.module()));
            return part(symbol, &group, "the entry point".to_owned());
        }
        // A module that is generated in several objects adds its name to its symbols.
        let unsuffixed = symbol.rsplit_once(" in ").map_or(symbol, |(own, _)| own);
        if let Some(&id) = [symbol, unsuffixed].iter().find_map(|name| self.by_symbol.get(name)) {
            let function = &self.ledger.functions[&id].sil;
            let module = id.decl().map_or(self.cx.module(), |decl| decl.module);
            return match function.body.is_empty() {
                true => part(symbol, "runtime and C code", self.reason(id)),
                false => {
                    let group = format!("code of module {}", self.cx.module_name(module));
                    part(&function_name(self.cx, id), &group, self.reason(id))
                }
            };
        }
        if let Some((_, reason)) = GENERATED.iter().find(|(starts, _)| starts.iter().any(|it| symbol.starts_with(it))) {
            return part(unsuffixed.trim_start_matches('$'), "types, tables and variables", (*reason).to_owned());
        }
        match symbol.trim_start_matches('_').starts_with("mi_") {
            true => part(symbol, "allocator", "every program has a heap".to_owned()),
            false => {
                let name = format!("{:#}", rustc_demangle::demangle(symbol));
                part(&name, "runtime and C code", "generated code or the runtime uses it".to_owned())
            }
        }
    }
}

pub fn measure(program: &mut Program) -> Outcome<Contents> {
    let folder = scratch_folder()?;
    let path = folder.path().join("program");
    let ledger = program.link(Form::Plain, &path)?;
    let bytes = std::fs::read(&path).map_err(|cause| format!("cannot read the executable: {cause}"))?;
    let file = object::File::parse(&*bytes).map_err(|cause| format!("cannot read the executable: {cause}"))?;
    let (liveness, mut parts) = (Liveness::new(program.cx, &ledger), Vec::new());
    let mut symbols: Vec<_> = file.symbols().filter(|symbol| symbol.size() > 0).collect();
    symbols.sort_by_key(|symbol| (symbol.section_index().map(|index| index.0), symbol.address()));
    symbols.dedup_by_key(|symbol| (symbol.section_index(), symbol.address()));
    for section in file.sections() {
        let is_loaded =
            matches!(section.flags(), SectionFlags::Elf { sh_flags, .. } if sh_flags.contains(object::elf::SHF_ALLOC));
        let Some((_, mut left)) = section.file_range().filter(|_| is_loaded) else { continue };
        for symbol in symbols.iter().filter(|symbol| symbol.section_index() == Some(section.index())) {
            parts.push(liveness.part(symbol.name().unwrap_or_default(), symbol.size().min(left)));
            left = left.saturating_sub(symbol.size());
        }
        let name = section.name().unwrap_or_default();
        let (group, reason) = match name {
            _ if name.starts_with(".eh_frame") => ("unwinding tables", "backtraces, debuggers and profilers read them"),
            _ if name.starts_with(".rodata") => {
                ("unnamed constants", "strings, trap positions and the runtime's tables")
            }
            ".text" => ("loading and alignment", "functions start at aligned addresses"),
            _ => ("loading and alignment", "the system's loader or the processor needs it"),
        };
        parts.push(Part { name: name.to_owned(), bytes: left, group: group.to_owned(), reason: reason.to_owned() });
    }
    let bytes = (bytes.len() as u64).saturating_sub(parts.iter().map(|part| part.bytes).sum());
    let reason = "'strip' removes the symbols, which name the functions in backtraces".to_owned();
    parts.push(Part { name: UNLOADED.to_owned(), bytes, group: UNLOADED.to_owned(), reason });
    parts.retain(|part| part.bytes > 0);
    parts.sort_by_key(|part| Reverse(part.bytes));
    Ok(Contents { parts })
}

impl Contents {
    pub fn text(&self, shows_all: bool) -> String {
        let mut groups = IndexMap::<&str, u64>::new();
        self.parts.iter().for_each(|part| *groups.entry(&part.group).or_default() += part.bytes);
        groups.sort_by(|_, a, _, b| b.cmp(a));
        let total: u64 = groups.values().sum();
        let mut text = format!("The executable has {} bytes.\n\n", grouped(total));
        for (group, &bytes) in &groups {
            _ = writeln!(text, "{:>11}  {:4.1}%  {group}", grouped(bytes), 100.0 * bytes as f64 / total as f64);
        }
        text += if shows_all { "\nEvery part:\n\n" } else { "\nThe largest parts; --all shows the rest:\n\n" };
        for Part { name, bytes, reason, .. } in self.parts.iter().take(if shows_all { usize::MAX } else { MOST_LISTED })
        {
            _ = writeln!(text, "{:>11}  {name}\n{:15}{reason}", grouped(*bytes), "");
        }
        text
    }
}
