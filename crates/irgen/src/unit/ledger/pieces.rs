//! The pieces into which a function is cut at its suspensions.

use std::fmt::Write;

use apus_sil::analysis::Position;
use apus_sil::{Block, Body, FunctionId, Loc, Typing, Value, print_type};
use apus_types::Context;
use indexmap::IndexSet;

use super::{Contents, FrameMap, Ledger};

/// The code that can run from the start of a function, or from one suspension, up to the next.
pub struct Piece<'m> {
    /// The suspension that it follows. None for the ramp.
    pub after: Option<(Position, Loc)>,
    pub blocks: Vec<Block>,
    /// What it takes from the frame, for itself or for a later piece.
    pub live: &'m [Value],
}

impl FrameMap {
    /// The ramp, and then a piece for each suspension.
    pub fn pieces(&self, body: &Body) -> Vec<Piece<'_>> {
        let mut last_stop = rustc_hash::FxHashMap::default();
        self.suspensions.iter().for_each(|(at, _)| _ = last_stop.insert(at.block, at.index));
        let reach = |start: Position| {
            let mut blocks = IndexSet::from([start.block]);
            let mut pending = vec![start];
            while let Some(Position { block, index }) = pending.pop() {
                if last_stop.get(&block).is_none_or(|&stop| stop < index) {
                    let unseen = body.successors(block).iter().filter(|&&next| blocks.insert(next));
                    pending.extend(unseen.map(|&next| Position::new(next, 0)));
                }
            }
            blocks.into_iter().collect()
        };
        let ramp = Piece { after: None, blocks: reach(Position::new(Body::ENTRY, 0)), live: &[] };
        let resumed = self.suspensions.iter().map(|&(at, ref live)| Piece {
            after: Some((at, at.loc(body))),
            blocks: reach(Position { index: at.index + 1, ..at }),
            live,
        });
        [ramp].into_iter().chain(resumed).collect()
    }
}

fn list(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

impl Ledger {
    /// A function's pieces and frame, as comments to follow its SIL. Empty if it never suspends.
    pub fn pieces(&self, cx: &Context, id: FunctionId) -> String {
        let Some((function, Some(frame))) = self.functions.get(&id).map(|emitted| (&emitted.sil, &emitted.frame))
        else {
            return String::new();
        };
        let mut text = String::new();
        for (number, Piece { after, blocks, live }) in frame.pieces(&function.body).into_iter().enumerate() {
            _ = match after {
                None => write!(text, "// ramp"),
                Some((at, _)) => write!(text, "// resume {number}, after instruction {} of {}", at.index, at.block),
            };
            let kept = if live.is_empty() { String::new() } else { format!("; keeps {}", list(live)) };
            _ = writeln!(text, ": runs in {}{kept}", list(&blocks));
        }
        _ = writeln!(text, "// frame of {} bytes", frame.size);
        let typing = Typing::new(cx, function.signature.generics);
        for part in &frame.parts {
            let contents = match part.contents {
                Contents::Value(value) => format!("{value}: {}", print_type(typing, function.body.ty(value))),
                Contents::AddressOf(value) => format!("the address of {value}"),
                Contents::Bookkeeping(what) => what.to_owned(),
            };
            _ = writeln!(text, "//   {}..<{}: {contents}", part.offset, part.offset + part.size);
        }
        text
    }
}
