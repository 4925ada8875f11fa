//! The sites as text for a terminal.

use std::cmp::Reverse;
use std::fmt::Write;
use std::ops::Deref;

use crate::site::{Kind, Site, grouped};
use crate::sources::Sources;

/// How many sites a ranking shows without `--all`.
const MOST_RANKED: usize = 20;
/// Longer lines of source are cut.
const WIDEST: usize = 160;

/// A line of source, without what a terminal would act on.
fn printable(line: &str) -> String {
    line.chars().take(WIDEST).map(|it| if it.is_control() { ' ' } else { it }).collect()
}

/// The lines that follow a site's reason.
fn elaborate(text: &mut String, indent: &str, site: &Site) {
    for detail in &site.finding.details {
        _ = writeln!(text, "{indent}- {detail}");
    }
    if let Some(advice) = site.finding.advice.as_ref().filter(|_| !site.removed) {
        _ = writeln!(text, "{indent}fix: {advice}");
    }
}

/// A site as it is shown, which may stand for two.
struct Shown {
    site: Site,
    noun: &'static str,
}

impl Deref for Shown {
    type Target = Site;

    fn deref(&self) -> &Site {
        &self.site
    }
}

/// What to call two sites that are sides of one operation.
fn joint_noun(first: &Site, second: &Site) -> Option<&'static str> {
    let key = |site: &Site| (site.line, site.column, site.removed, site.count, site.finding.library.is_none());
    match (first.kind, second.kind) {
        _ if first.file != second.file || key(first) != key(second) => None,
        (Kind::Box, Kind::Allocation) => Some("box"),
        (Kind::Allocation, Kind::Copy) if first.finding.reason == second.finding.reason => Some("allocation and copy"),
        (Kind::Retain, Kind::Atomic) if first.finding.library.is_none() => Some("retain, atomic if shared"),
        _ => None,
    }
}

fn without_repeats(sites: &[Site]) -> Vec<Shown> {
    let mut shown: Vec<Shown> = sites.iter().map(|site| Shown { site: site.clone(), noun: site.kind.noun() }).collect();
    shown.dedup_by(|this, last| {
        let Some(noun) = joint_noun(last, this) else { return false };
        let details = std::mem::take(&mut this.site.finding.details);
        last.site.finding.details.extend(details.into_iter().filter(|detail| !detail.starts_with("also ")));
        last.noun = noun;
        true
    });
    shown
}

fn annotate(text: &mut String, sites: &[Shown], source: &str) {
    let before = source.char_indices().take_while(|&(offset, _)| offset + 1 < sites[0].column as usize).count();
    let margin = format!("      | {}", " ".repeat(before.min(WIDEST / 2)));
    // What a call of the library may do takes one line, unless there is more to say about it.
    let (brief, full): (Vec<&Shown>, Vec<&Shown>) =
        sites.iter().partition(|site| site.finding.library.is_some() && site.finding.advice.is_none());
    for site in full {
        let state = if site.removed { " removed" } else { "" };
        _ = writeln!(text, "{margin}^ {}{state}: {}", site.noun, site.finding.reason);
        elaborate(text, &format!("{margin}    "), site);
    }
    if let Some(callee) = brief.first().and_then(|site| site.finding.library.as_ref()) {
        let kinds: Vec<&str> = brief.iter().map(|site| site.noun).collect();
        _ = writeln!(text, "{margin}^ possible within '{callee}': {}", kinds.join(", "));
    }
}

/// `sites` are in the order of the source.
pub fn annotated_source(sites: &[Site], sources: &mut Sources) -> String {
    let mut text = String::new();
    let shown = without_repeats(sites);
    for in_function in shown.chunk_by(|a, b| (&a.file, &a.function) == (&b.file, &b.function)) {
        _ = writeln!(text, "{}: {}", printable(&in_function[0].file), in_function[0].function);
        for on_line in in_function.chunk_by(|a, b| a.line == b.line) {
            let source = sources.line(&on_line[0].file, on_line[0].line);
            _ = writeln!(text, "{:5} | {}", on_line[0].line, printable(source));
            on_line.chunk_by(|a, b| a.column == b.column).for_each(|sites| annotate(&mut text, sites, source));
        }
        text.push('\n');
    }
    match totals(sites, |site| (!site.removed).into()) {
        totals if totals.is_empty() => text + "No costs remain.\n",
        totals => text + &format!("Sites: {totals}.\nAdd --run to see how often each happens.\n"),
    }
}

fn totals(sites: &[Site], weight: impl Fn(&Site) -> u64) -> String {
    let sum = |kind| sites.iter().filter(|site| site.kind == kind).map(&weight).sum::<u64>();
    let sums = Kind::ALL.into_iter().map(|(kind, _)| (kind, sum(kind))).filter(|&(_, sum)| sum > 0);
    sums.map(|(kind, sum)| format!("{} {}", kind.noun(), grouped(sum))).collect::<Vec<_>>().join("; ")
}

/// The sites of a run, the most frequent first.
pub fn ranking(sites: &[Site], sources: &mut Sources, shows_all: bool) -> String {
    let mut ranked = without_repeats(sites);
    ranked.retain(|site| shows_all || site.count > Some(0));
    ranked.sort_by_key(|site| Reverse(site.count));
    let left_out = if shows_all { 0 } else { ranked.len().saturating_sub(MOST_RANKED) };
    let (mut text, indent) = (String::from("\n"), " ".repeat(15));
    for site in &ranked[..ranked.len() - left_out] {
        let count = if site.removed { "removed".to_owned() } else { grouped(site.count.unwrap_or_default()) };
        _ = write!(text, "{count:>13}  {}", site.noun);
        if !site.file.is_empty() {
            _ = write!(text, " at {}:{}:{}, in {}", printable(&site.file), site.line, site.column, site.function);
            _ = write!(text, "\n{indent}| {}", printable(sources.line(&site.file, site.line).trim()));
        }
        _ = writeln!(text, "\n{indent}{}", site.finding.reason);
        elaborate(&mut text, &indent, site);
        text.push('\n');
    }
    if left_out > 0 {
        _ = writeln!(text, "{left_out} rarer sites are left out; --all shows them.");
    }
    match totals(sites, |site| site.count.unwrap_or_default()) {
        totals if totals.is_empty() => text + "Nothing costly happened.\n",
        totals => text + &format!("In all: {totals}.\n"),
    }
}
