//! What the driver asks of code generation.

/// What the code is tuned for, and whether checks stay in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Optimization {
    #[default]
    None,
    Speed,
    Size,
    /// `Speed` without overflow, bounds, precondition and exclusivity checks.
    Unchecked,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub module_name: String,
    /// The module whose globals a debugger is told of. It would confuse those of several that have one name.
    pub described_module: Option<apus_types::ModuleId>,
    pub optimization: Optimization,
    /// Leaves counting and allocation to the runtime, which tallies them, and tells it of dynamic calls.
    pub runtime_stats: bool,
    /// Describes the source to debuggers.
    pub debug_info: bool,
    /// None when the result holds the whole program.
    pub split: Option<Split>,
    /// The modules that come with the compiler or with the system.
    pub library: Vec<apus_types::ModuleId>,
}

/// How a program is divided among objects.
#[derive(Clone, Debug)]
pub struct Split {
    /// The functions that the object of their module defines for all. Each object has its own copy of any other.
    pub linked: rustc_hash::FxHashSet<apus_sil::FunctionId>,
    pub may_start_threads: bool,
    pub share: Share,
}

#[derive(Clone, Debug)]
pub enum Share {
    /// The code of one module: these of the linked functions.
    Code(Vec<apus_sil::FunctionId>),
    /// The entry point, and all that the modules' objects refer to.
    Records(Vec<apus_lto::Reference>),
}

impl Options {
    /// Whether a function is declared by the program, or specialized for one of its types.
    pub(crate) fn is_own(&self, id: apus_sil::FunctionId) -> bool {
        let is_own = |decl: apus_types::DeclId| !self.library.contains(&decl.module);
        let mentions_own = |ty: &apus_types::Ty| ty.contains(|part| part.nominal_decl().is_some_and(is_own));
        id.decl().is_none_or(is_own) || id.specialization.is_some_and(|types| types.iter().any(mentions_own))
    }

    pub(crate) fn optimizes(&self) -> bool {
        self.optimization != Optimization::None
    }
}
