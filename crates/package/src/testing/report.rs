//! What became of each test, as a summary and as xUnit XML.

use std::fmt::Write;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Unfinished,
    Passed,
    Failed,
    Skipped,
}

pub(super) struct Record {
    /// Its position in the executable's list.
    pub(super) number: usize,
    /// `Module.Suite/test`, or `Module.test()`.
    pub(super) name: String,
    pub(super) verdict: Verdict,
    pub(super) seconds: f64,
    pub(super) issues: Vec<String>,
}

impl Record {
    pub(super) fn new(number: usize, name: &str) -> Record {
        Record { number, name: name.to_owned(), verdict: Verdict::Unfinished, seconds: 0.0, issues: Vec::new() }
    }

    pub(super) fn suite(&self) -> &str {
        self.parts().0
    }

    fn parts(&self) -> (&str, &str) {
        self.name.rsplit_once('/').or_else(|| self.name.split_once('.')).unwrap_or(("", &self.name))
    }
}

fn count(records: &[Record], verdict: Verdict) -> usize {
    records.iter().filter(|record| record.verdict == verdict).count()
}

fn seconds(records: &[Record]) -> f64 {
    records.iter().fold(0.0, |total, record| total + record.seconds)
}

pub(super) fn summary(records: &[Record]) -> String {
    let [passed, failed, skipped] =
        [Verdict::Passed, Verdict::Failed, Verdict::Skipped].map(|verdict| count(records, verdict));
    let mut text = format!(
        "Executed {} tests in {:.3} seconds: {passed} passed, {failed} failed, {skipped} skipped\n",
        records.len(),
        seconds(records)
    );
    for record in records.iter().filter(|record| record.verdict == Verdict::Failed) {
        _ = writeln!(text, "  failed: {}", record.name);
    }
    text
}

pub(super) fn xunit(records: &[Record]) -> String {
    let (failed, skipped) = (count(records, Verdict::Failed), count(records, Verdict::Skipped));
    let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n".to_owned();
    _ = writeln!(
        xml,
        r#"<testsuite name="TestResults" errors="0" tests="{}" failures="{failed}" skipped="{skipped}" time="{:.6}">"#,
        records.len(),
        seconds(records)
    );
    for record in records {
        let (suite, name) = record.parts();
        _ = writeln!(
            xml,
            r#"<testcase classname="{}" name="{}" time="{:.6}">"#,
            escaped(suite),
            escaped(name),
            record.seconds
        );
        for issue in &record.issues {
            _ = writeln!(xml, r#"<failure message="{}"/>"#, escaped(issue));
        }
        xml += if record.verdict == Verdict::Skipped { "<skipped/>\n</testcase>\n" } else { "</testcase>\n" };
    }
    xml + "</testsuite>\n</testsuites>\n"
}

fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' | '<' | '>' | '"' | '\n' | '\r' | '\t' => _ = write!(out, "&#{};", c as u32),
            // XML cannot hold the other control characters at all.
            _ if c < ' ' => out.push(char::REPLACEMENT_CHARACTER),
            _ => out.push(c),
        }
    }
    out
}
