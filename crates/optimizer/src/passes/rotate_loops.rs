//! Moves a loop's test to its end, with a copy of it before the loop.
//!
//! ```text
//!                                  if let i = position:
//! while let i = position:    =>      repeat:
//!   ...                                ...
//!                                    while let i = position
//! ```
//!
//! LLVM does this only to a loop whose last block has no way out, and most of Swift's end in a check. It then fails to
//! see that the index of `for i in a...b` counts, and so neither unrolls the loop nor proves its checks.

use apus_sil::Body;
use apus_sil::analysis::{Cfg, Dominators, Loop, natural_loops};

use super::merge_blocks::merge_params;
use crate::support::{Extent, peel};

/// In instructions.
const LARGEST_TEST: usize = 8;

pub fn rotate_loops(body: &mut Body) -> bool {
    let cfg = Cfg::new(body);
    let loops = natural_loops(&cfg, &Dominators::new(&cfg));
    let tests_first = |within: &&Loop| {
        let (header, is_inside) = (&body.blocks[within.header], |block| within.blocks.contains(block));
        header.insts.len() <= LARGEST_TEST
            && header.insts.iter().all(|inst| inst.op.call().is_none())
            && matches!(&header.terminator.targets[..], [first, second] if is_inside(first) != is_inside(second))
    };
    let rotated = peel(body, &loops.iter().filter(tests_first).collect::<Vec<_>>(), Extent::Header);
    if !rotated.is_empty() {
        merge_params(body);
    }
    !rotated.is_empty()
}
