//! Finding, compiling and storing modules. Whatever decides the contents of a module file is in this folder, since
//! the stamp on module files covers it.

mod bundled;
mod envelope;
mod foreign;
mod front_end;
mod functions;
mod loader;
mod revision;
mod stored;

pub use envelope::{DAMAGED, Envelope};
pub use front_end::{FrontEnd, Source};
pub use functions::{Functions, instantiated_types, program_context, summary_of};
pub use loader::{Loader, SearchPaths, is_provided};
pub use revision::prints_of;
pub use stored::{About, STAMP, StoredModule};
