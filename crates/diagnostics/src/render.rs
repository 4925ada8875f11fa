//! Writes diagnostics as text, with the lines of source that they are about.

use std::fmt::Write;

use crate::sink::{Diagnostic, Diagnostics, Severity};
use crate::source::{SourceFile, Span};

/// How many bytes of a long line are shown on each side of the position.
const CONTEXT: usize = 100;

#[derive(Clone, Copy)]
struct Style {
    label: &'static str,
    on: &'static str,
    off: &'static str,
}

impl Style {
    fn new(label: &'static str, escape: &'static str, color: bool) -> Style {
        if color { Style { label, on: escape, off: "\x1b[0m" } } else { Style { label, on: "", off: "" } }
    }
}

pub(crate) fn diagnostic(out: &mut String, sources: &Diagnostics, diagnostic: &Diagnostic, color: bool) {
    let style = match diagnostic.severity {
        Severity::Error => Style::new("error", "\x1b[1;31m", color),
        Severity::Warning => Style::new("warning", "\x1b[1;33m", color),
    };
    headline(out, sources, diagnostic.span, style, &diagnostic.message);
    excerpt(out, sources.file(diagnostic.span.file), diagnostic.span, style);
    let style = Style::new("note", "\x1b[1;36m", color);
    for note in &diagnostic.notes {
        let file = sources.file(note.span.file).filter(|_| note.span != diagnostic.span);
        headline(out, sources, if file.is_some() { note.span } else { diagnostic.span }, style, &note.message);
        excerpt(out, file, note.span, style);
    }
}

fn headline(out: &mut String, sources: &Diagnostics, span: Span, style: Style, message: &str) {
    if let Some(at) = sources.location(span) {
        _ = write!(out, "{}:{}:{}: ", at.path, at.line, at.column);
    }
    _ = writeln!(out, "{}{}:{} {message}", style.on, style.label, style.off);
}

fn excerpt(out: &mut String, file: Option<&SourceFile>, span: Span, style: Style) {
    let Some(file) = file else { return };
    let at = file.real_location(span.start);
    let line = file.line(at.line);
    let start = line.floor_char_boundary(at.column as usize - 1);
    let (from, to) =
        (line.floor_char_boundary(start.saturating_sub(CONTEXT)), line.floor_char_boundary(start + CONTEXT));
    let end = line.floor_char_boundary(start + span.range().len()).min(to);
    let shown: String = line[from..to].chars().map(|c| if c.is_control() && c != '\t' { ' ' } else { c }).collect();
    let indent: String = line[from..start].chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
    let underline = "~".repeat(line[start..end].chars().count().saturating_sub(1));
    let number = at.line.to_string();
    _ = writeln!(out, " {number} | {shown}");
    _ = writeln!(out, " {} | {indent}{}^{underline}{}", " ".repeat(number.len()), style.on, style.off);
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::{Diagnostic, Diagnostics, Span};

    #[test]
    fn sorts_merges_and_shows_the_source() {
        let sink = Diagnostics::new();
        let file = sink.add_file("a.swift", "let é = 1\r\nlet é = two\n").id;
        let repeated =
            Diagnostic::error(Span::new(file, 21, 24), "unknown name").with_note(Span::new(file, 4, 6), "here");
        sink.emit(repeated.clone());
        sink.warning(Span::new(file, 0, 3), "unused");
        sink.emit(repeated);
        expect![[r#"
            a.swift:1:1: warning: unused
             1 | let é = 1
               | ^~~
            a.swift:2:10: error: unknown name
             2 | let é = two
               |         ^~~
            a.swift:1:5: note: here
             1 | let é = 1
               |     ^
        "#]]
        .assert_eq(&sink.render(false));
    }
}
