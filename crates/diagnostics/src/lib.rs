//! Source files, positions in them, and the messages reported about them.

mod panic;
mod render;
mod sink;
mod source;

pub use panic::cause_of;
pub use sink::{Diagnostic, Diagnostics, Note, Severity, WarningPolicy};
pub use source::{FileId, Location, SourceFile, Span};
