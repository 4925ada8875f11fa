//! Words for the frames of async functions.

use apus_irgen::ledger::{Contents, FrameMap, Ledger};
use apus_sil::analysis::Definitions;
use apus_sil::{Function, Origin, Typing, Value, print_type};
use apus_types::Context;
use rustc_hash::FxHashSet;

use super::Findings;
use crate::program::Written;
use crate::site::{Finding, Kind, shortened};

const MOST_LISTED: usize = 12;
/// A frame of more bytes than this is worth making smaller.
const LARGE: u64 = 256;

pub(super) fn survey(cx: &Context, written: &Written, ledger: &Ledger, findings: &mut Findings) {
    let mut framed = FxHashSet::default();
    for emitted in ledger.functions.values().filter(|it| it.sil.signature.is_async && it.sil.loc.file.is_some()) {
        if let Some(frame) = &emitted.frame {
            framed.insert(emitted.sil.loc);
            findings.keep(emitted.sil.loc, Kind::AsyncFrame, describe(cx, &emitted.sil, frame));
        }
    }
    for function in written.functions.iter().filter(|it| it.signature.is_async && !framed.contains(&it.loc)) {
        let reason = "it never suspends, or is inlined into its callers, so it has no frame";
        findings.add(function.loc, Kind::AsyncFrame, true, Finding::new(reason));
    }
}

fn describe(cx: &Context, function: &Function, frame: &FrameMap) -> Finding {
    let (pieces, definitions) = (frame.pieces(&function.body), Definitions::new(&function.body));
    let name = |value| value_name(cx, function, &definitions, value);
    let resumed = pieces.iter().filter_map(|piece| {
        let line = piece.after?.1.line;
        Some(format!("resumes after the await at line {line}; values kept: {}", piece.live.len()))
    });
    let held = frame.parts.iter().filter_map(|part| match part.contents {
        Contents::Value(value) => Some(format!("holds {}: {} bytes at {}", name(value), part.size, part.offset)),
        Contents::AddressOf(value) => Some(format!("holds the address of {}", name(value))),
        Contents::Bookkeeping(_) => None,
    });
    let own = frame.parts.iter().filter(|part| matches!(part.contents, Contents::Bookkeeping(_)));
    let mut details = [shortened(resumed.collect(), MOST_LISTED), shortened(held.collect(), MOST_LISTED)].concat();
    details.push(format!("uses {} bytes for the calls themselves", own.map(|part| part.size).sum::<u64>()));
    let advice = "finish with large values before an await, or make them after it";
    Finding {
        details,
        advice: (frame.size > LARGE).then(|| advice.to_owned()),
        ..Finding::new(format!("{} bytes, shared by {} partial functions", frame.size, pieces.len()))
    }
}

/// Optimized code has no names for local variables, so they go by their lines.
fn value_name(cx: &Context, function: &Function, definitions: &Definitions, value: Value) -> String {
    let (body, id) = (&function.body, function.id);
    let ty = print_type(Typing::new(cx, function.signature.generics), body.ty(value));
    if let Some(index) = body.params().iter().position(|&param| param == value) {
        let name = match id.origin {
            Origin::Declared(callable) if id.closure == 0 && id.variant == 0 => {
                cx.decl(callable.decl).params.get(index).and_then(|param| param.name)
            }
            _ => None,
        };
        return name.map_or(format!("a parameter of type '{ty}'"), |name| format!("the parameter '{name}: {ty}'"));
    }
    match definitions.inst(body, value).filter(|inst| inst.loc.file.is_some()) {
        Some(inst) => format!("'{ty}' from line {}", inst.loc.line),
        None => format!("'{ty}' from a loop, branch or call"),
    }
}
