//! The SIL optimizer. It works on demand and from the bottom up: a function is optimized when code generation, or a
//! caller being optimized, first asks for it.

mod cycles;
mod deinits;
mod effects;
mod escape;
mod inlining_policy;
mod optimizer;
mod passes;
mod pipeline;
mod remarks;
mod support;
mod targets;
mod uniqueness;
mod variants;

use std::sync::Arc;

use apus_sil::{Function, FunctionId};
use apus_types::DeclId;
pub use deinits::declares_deinit;
pub use optimizer::Optimizer;
pub use passes::Pass;
pub use remarks::{Cost, Remark};

/// Types that nest deeper than this are not specialized for.
const MAX_TYPE_DEPTH: usize = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    #[default]
    None,
    Speed,
    Size,
    /// For speed, and without run-time checks.
    Unchecked,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub level: Level,
    /// Whether to run the verifier after every pass.
    pub verify: bool,
    /// Names that `Pass::named` accepts.
    pub disabled_passes: Vec<String>,
    pub remarks: bool,
}

/// The functions of every module, as SILGen made them.
pub trait Source {
    fn function(&mut self, id: FunctionId) -> Option<Arc<Function>>;
    /// The functions that C can call.
    fn exports(&self) -> Vec<FunctionId>;
    /// Whether `declares_deinit` held for any module.
    fn has_deinits(&self) -> bool;
    /// False only for a type whose tables no call can go through.
    fn is_instantiated(&self, _nominal: DeclId) -> bool {
        true
    }
}
