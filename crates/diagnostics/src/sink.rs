//! Diagnostics, and the collection that every stage reports them to.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use parking_lot::Mutex;

use crate::render;
use crate::source::{FileId, Location, SourceFile, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Error,
    Warning,
}

/// A remark attached to a diagnostic. With [`Span::NONE`] it is printed at the diagnostic's own position.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    pub span: Span,
    pub severity: Severity,
    pub message: String,
    pub notes: Vec<Note>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { span, severity: Severity::Error, message: message.into(), notes: Vec::new() }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { span, severity: Severity::Warning, message: message.into(), notes: Vec::new() }
    }

    #[must_use]
    pub fn with_note(mut self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.notes.push(Note { span, message: message.into() });
        self
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WarningPolicy {
    #[default]
    Report,
    Suppress,
    AsErrors,
}

thread_local! {
    static ERRORS_ON_THREAD: Cell<usize> = const { Cell::new(0) };
    static CAPTURES: RefCell<Vec<(Span, Vec<Diagnostic>)>> = const { RefCell::new(Vec::new()) };
}

/// Holds the source files of a compilation and collects what any thread reports about them.
#[derive(Debug, Default)]
pub struct Diagnostics {
    files: boxcar::Vec<SourceFile>,
    /// Keeps a file's id equal to its index when files are added concurrently.
    adding: Mutex<()>,
    reported: Mutex<Vec<Diagnostic>>,
    policy: WarningPolicy,
}

impl Diagnostics {
    pub fn new() -> Diagnostics {
        Diagnostics::default()
    }

    pub fn with_policy(policy: WarningPolicy) -> Diagnostics {
        Diagnostics { policy, ..Diagnostics::default() }
    }

    pub fn add_file(&self, path: impl Into<String>, text: impl Into<Cow<'static, str>>) -> &SourceFile {
        let _guard = self.adding.lock();
        let id = FileId(self.files.count() as u32);
        &self.files[self.files.push(SourceFile::new(id, path.into(), text.into()))]
    }

    pub fn file(&self, id: FileId) -> Option<&SourceFile> {
        self.files.get(id.0 as usize)
    }

    pub fn location(&self, span: Span) -> Option<Location<'_>> {
        Some(self.file(span.file)?.location(span.start))
    }

    /// The source text that a span covers.
    pub fn text(&self, span: Span) -> &str {
        self.file(span.file).and_then(|file| file.text.get(span.range())).unwrap_or("")
    }

    pub fn error(&self, span: Span, message: impl Into<String>) {
        self.emit(Diagnostic::error(span, message));
    }

    pub fn warning(&self, span: Span, message: impl Into<String>) {
        self.emit(Diagnostic::warning(span, message));
    }

    pub fn emit(&self, diagnostic: Diagnostic) {
        let uncaptured = CAPTURES.with_borrow_mut(|captures| {
            let Some((_, held)) = captures.iter_mut().rev().find(|(within, _)| within.contains(diagnostic.span)) else {
                return Some(diagnostic);
            };
            held.push(diagnostic);
            None
        });
        let Some(diagnostic) = uncaptured else { return };
        match diagnostic.severity {
            Severity::Error => ERRORS_ON_THREAD.set(ERRORS_ON_THREAD.get() + 1),
            Severity::Warning if self.policy == WarningPolicy::Suppress => return,
            Severity::Warning => {}
        }
        self.reported.lock().push(diagnostic);
    }

    /// Runs a speculative step, and holds back what it reports inside `within`. What it reports elsewhere is about
    /// declarations that are resolved only once, and goes through.
    pub fn capture<R>(&self, within: Span, step: impl FnOnce() -> R) -> (R, Vec<Diagnostic>) {
        /// Ends the capture even if the step panics.
        struct Guard(usize);
        impl Drop for Guard {
            fn drop(&mut self) {
                CAPTURES.with_borrow_mut(|captures| captures.truncate(self.0));
            }
        }
        let guard = Guard(CAPTURES.with_borrow(Vec::len));
        CAPTURES.with_borrow_mut(|captures| captures.push((within, Vec::new())));
        let result = step();
        (result, CAPTURES.with_borrow_mut(|captures| std::mem::take(&mut captures[guard.0].1)))
    }

    /// How many errors the calling thread has reported. The difference across a step tells whether it failed.
    pub fn errors_on_this_thread(&self) -> usize {
        ERRORS_ON_THREAD.get()
    }

    /// Whether the compilation has failed.
    pub fn has_errors(&self) -> bool {
        self.reported.lock().iter().any(|diagnostic| self.effective(diagnostic.severity) == Severity::Error)
    }

    /// Everything reported so far, in source order and without repeats, whichever threads reported it.
    pub fn sorted(&self) -> Vec<Diagnostic> {
        let mut all = self.reported.lock().clone();
        for diagnostic in &mut all {
            diagnostic.severity = self.effective(diagnostic.severity);
        }
        let position = |diagnostic: &Diagnostic| (diagnostic.span.file, diagnostic.span.start);
        all.sort_by(|a, b| (position(a), a.severity, &a.message, a).cmp(&(position(b), b.severity, &b.message, b)));
        all.dedup_by(|a, b| position(a) == position(b) && a.message == b.message);
        all
    }

    /// The text to show for everything reported so far.
    pub fn render(&self, color: bool) -> String {
        let mut out = String::new();
        for diagnostic in self.sorted() {
            render::diagnostic(&mut out, self, &diagnostic, color);
        }
        out
    }

    fn effective(&self, severity: Severity) -> Severity {
        if self.policy == WarningPolicy::AsErrors { Severity::Error } else { severity }
    }
}
