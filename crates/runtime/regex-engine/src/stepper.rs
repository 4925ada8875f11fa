//! Backtracking for patterns that call back into the program as they match, which `fancy-regex` cannot do.
//!
//! `fancy-regex` still parses the pattern. Only what `apus-regex` writes is handled.

use alloc::{string::String, vec, vec::Vec};
use fancy_regex::{Assertion, Expr, LookAround};
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

/// Counted repetitions are unrolled, up to this size.
const MOST_STEPS: usize = 1 << 20;
pub const UNSET: usize = usize::MAX;

enum Step {
    Class(usize),
    Start,
    End,
    Origin,
    /// Goes to the first, and on failure to the second.
    Fork(usize, usize),
    Jump(usize),
    /// Notes the position in a register.
    Mark(usize),
    /// Leaves a loop, for this step, unless the position has moved since the mark.
    LeaveIfStuck(usize, usize),
    /// Ends a capture that started at a mark.
    Close {
        capture: usize,
        mark: usize,
    },
    Reference {
        capture: usize,
        ignores_case: bool,
    },
    /// Runs the steps that follow, up to their `Accept`, and never backtracks into them. Continues at `next`.
    Inner {
        kind: Inner,
        next: usize,
    },
    Accept,
}

#[derive(Clone, Copy)]
enum Inner {
    Atomic,
    /// `back` is the number of characters that it starts before the position.
    Look {
        back: usize,
        is_negated: bool,
    },
}

/// The first registers hold the bounds of each capture, from the whole match on.
pub struct Stepper {
    steps: Vec<Step>,
    classes: Vec<ClassUnicode>,
    /// Of the classes, with whether each ignores case.
    sources: Vec<(String, bool)>,
    registers: usize,
    next_capture: usize,
}

pub enum Verdict {
    Abort,
    Reject,
    /// The capture stands, and ends here.
    Accept(usize),
}

pub fn contains(class: &ClassUnicode, scalar: char) -> bool {
    let ranges = class.ranges();
    ranges.get(ranges.partition_point(|range| range.end() < scalar)).is_some_and(|range| range.start() <= scalar)
}

/// The number of characters that an expression always matches.
fn width(expr: &Expr) -> Option<usize> {
    match expr {
        Expr::Any { .. } | Expr::Delegate { .. } => Some(1),
        Expr::Literal { val, .. } => Some(val.chars().count()),
        Expr::Empty | Expr::Assertion(_) | Expr::LookAround(..) => Some(0),
        Expr::Concat(parts) => parts.iter().map(width).sum(),
        Expr::Alt(choices) => choices.iter().map(width).reduce(|a, b| a.filter(|_| a == b))?,
        Expr::Group(inner) => width(inner),
        _ => None,
    }
}

impl Stepper {
    /// `None` if the pattern is too large, or has a construct that is not handled.
    pub fn new(pattern: &str, captures: usize) -> Option<Self> {
        let registers = 2 * (captures + 1);
        let mut stepper =
            Self { steps: Vec::new(), classes: Vec::new(), sources: Vec::new(), registers, next_capture: 1 };
        stepper.add(&Expr::parse_tree(pattern).ok()?.expr)?;
        stepper.steps.push(Step::Accept);
        Some(stepper)
    }

    fn push(&mut self, step: Step) -> usize {
        self.steps.push(step);
        self.steps.len() - 1
    }

    fn mark(&mut self) -> usize {
        self.push(Step::Mark(self.registers));
        self.registers += 1;
        self.registers - 1
    }

    fn add_class(&mut self, source: &str, ignores_case: bool) -> Option<()> {
        let known = self.sources.iter().position(|known| known.0 == source && known.1 == ignores_case);
        if known.is_none() {
            let parsed =
                regex_syntax::ParserBuilder::new().case_insensitive(ignores_case).build().parse(source).ok()?;
            self.classes.push(match parsed.into_kind() {
                HirKind::Class(Class::Unicode(class)) => class,
                HirKind::Literal(bytes) => {
                    ClassUnicode::new(str::from_utf8(&bytes.0).ok()?.chars().map(|it| ClassUnicodeRange::new(it, it)))
                }
                _ => ClassUnicode::empty(),
            });
            self.sources.push((source.into(), ignores_case));
        }
        self.push(Step::Class(known.unwrap_or(self.classes.len() - 1)));
        Some(())
    }

    fn add_inner(&mut self, expr: &Expr, kind: Inner) -> Option<()> {
        let start = self.push(Step::Accept);
        self.add(expr)?;
        self.steps[start] = Step::Inner { kind, next: self.push(Step::Accept) + 1 };
        Some(())
    }

    fn add_choices(&mut self, choices: &[Expr]) -> Option<()> {
        let (last, others) = choices.split_last()?;
        let mut exits = Vec::new();
        for choice in others {
            let fork = self.push(Step::Accept);
            self.add(choice)?;
            exits.push(self.push(Step::Accept));
            self.steps[fork] = Step::Fork(fork + 1, self.steps.len());
        }
        self.add(last)?;
        exits.into_iter().for_each(|exit| self.steps[exit] = Step::Jump(self.steps.len()));
        Some(())
    }

    fn add_repetition(&mut self, child: &Expr, least: usize, most: usize, is_greedy: bool) -> Option<()> {
        let (first_capture, is_endless) = (self.next_capture, most == usize::MAX);
        let mut forks = Vec::new();
        // Even for no repetitions the child is added, and jumped over, so that its captures are numbered.
        for turn in 0..if is_endless { least + 1 } else { most.max(1) } {
            self.next_capture = first_capture;
            if turn >= least {
                forks.push(self.push(Step::Accept));
            }
            let mark = (is_endless && turn == least).then(|| self.mark());
            self.add(child)?;
            if let Some(mark) = mark {
                self.push(Step::LeaveIfStuck(mark, self.steps.len() + 2));
                self.push(Step::Jump(forks[0]));
            }
        }
        let end = self.steps.len();
        for fork in forks {
            self.steps[fork] = match most {
                0 => Step::Jump(end),
                _ if is_greedy => Step::Fork(fork + 1, end),
                _ => Step::Fork(end, fork + 1),
            };
        }
        Some(())
    }

    fn add(&mut self, expr: &Expr) -> Option<()> {
        let step = match expr {
            _ if self.steps.len() > MOST_STEPS => return None,
            Expr::Empty => Step::Jump(self.steps.len() + 1),
            Expr::Any { newline: true, .. } => return self.add_class("(?s:.)", false),
            Expr::Delegate { inner, casei } => return self.add_class(inner, *casei),
            Expr::Literal { val, casei } => {
                return val.chars().try_for_each(|scalar| self.add_class(&apus_regex::escaped(scalar), *casei));
            }
            Expr::Concat(parts) => return parts.iter().try_for_each(|part| self.add(part)),
            Expr::Alt(choices) => return self.add_choices(choices),
            Expr::Repeat { child, lo, hi, greedy } => return self.add_repetition(child, *lo, *hi, *greedy),
            Expr::AtomicGroup(inner) => return self.add_inner(inner, Inner::Atomic),
            Expr::LookAround(inner, look) => {
                let is_behind = matches!(look, LookAround::LookBehind | LookAround::LookBehindNeg);
                let is_negated = matches!(look, LookAround::LookAheadNeg | LookAround::LookBehindNeg);
                return self
                    .add_inner(inner, Inner::Look { back: if is_behind { width(inner)? } else { 0 }, is_negated });
            }
            Expr::Group(inner) => {
                let (capture, mark) = (self.next_capture, self.mark());
                self.next_capture += 1;
                self.add(inner)?;
                Step::Close { capture, mark }
            }
            Expr::Backref { group, casei } => Step::Reference { capture: *group, ignores_case: *casei },
            Expr::Assertion(Assertion::StartText) => Step::Start,
            Expr::Assertion(Assertion::EndText) => Step::End,
            Expr::ContinueFromPreviousMatchEnd => Step::Origin,
            _ => return None,
        };
        self.push(step);
        Some(())
    }

    /// The registers of the first match from `origin` on. `review` is given each capture, with its bounds, as it ends.
    pub fn find(
        &self,
        text: &str,
        origin: usize,
        review: &mut dyn FnMut(usize, usize, usize) -> Verdict,
    ) -> Option<Vec<usize>> {
        let registers = vec![UNSET; self.registers];
        let mut run = Run { stepper: self, text, origin, review, registers, trail: Vec::new(), is_aborted: false };
        let is_anchored = matches!(self.steps[0], Step::Start);
        for start in (origin..=text.len()).filter(|&start| text.is_char_boundary(start)) {
            let end = run.attempt(0, start);
            if let Some(end) = end.filter(|_| !run.is_aborted) {
                run.registers[..2].copy_from_slice(&[start, end]);
                return Some(run.registers);
            }
            if is_anchored || run.is_aborted {
                break;
            }
        }
        None
    }
}

/// What failure goes back through.
enum Trail {
    Choice { step: usize, position: usize },
    Register { index: usize, old: usize },
}

struct Run<'a> {
    stepper: &'a Stepper,
    text: &'a str,
    origin: usize,
    review: &'a mut dyn FnMut(usize, usize, usize) -> Verdict,
    registers: Vec<usize>,
    trail: Vec<Trail>,
    is_aborted: bool,
}

impl Run<'_> {
    fn set(&mut self, index: usize, value: usize) {
        self.trail.push(Trail::Register { index, old: core::mem::replace(&mut self.registers[index], value) });
    }

    /// Runs to an `Accept` and gives its position. No choice made on the way remains open.
    fn attempt(&mut self, step: usize, position: usize) -> Option<usize> {
        let base = self.trail.len();
        self.trail.push(Trail::Choice { step, position });
        while self.trail.len() > base && !self.is_aborted {
            match self.trail.pop()? {
                Trail::Register { index, old } => self.registers[index] = old,
                Trail::Choice { step, position } => {
                    let Some(end) = self.advance(step, position) else { continue };
                    self.trail.extract_if(base.., |entry| matches!(entry, Trail::Choice { .. })).for_each(drop);
                    return Some(end);
                }
            }
        }
        None
    }

    /// Follows first choices until a step fails or accepts.
    fn advance(&mut self, mut step: usize, mut position: usize) -> Option<usize> {
        loop {
            step += 1;
            match self.stepper.steps[step - 1] {
                Step::Class(class) => {
                    let next = self.text[position..].chars().next();
                    position += next.filter(|&next| contains(&self.stepper.classes[class], next))?.len_utf8();
                }
                Step::Start => (position == 0).then_some(())?,
                Step::End => (position == self.text.len()).then_some(())?,
                Step::Origin => (position == self.origin).then_some(())?,
                Step::Fork(first, second) => {
                    self.trail.push(Trail::Choice { step: second, position });
                    step = first;
                }
                Step::Jump(target) => step = target,
                Step::Mark(register) => self.set(register, position),
                Step::LeaveIfStuck(mark, exit) if self.registers[mark] == position => step = exit,
                Step::LeaveIfStuck(..) => {}
                Step::Close { capture, mark } => position = self.close(capture, self.registers[mark], position)?,
                Step::Reference { capture, ignores_case } => position = self.repeat(capture, ignores_case, position)?,
                Step::Inner { kind: Inner::Atomic, next } => (position, step) = (self.attempt(step, position)?, next),
                Step::Inner { kind: Inner::Look { back, is_negated }, next } => {
                    let earlier = self.text[..position].char_indices().rev().map(|(offset, _)| offset);
                    let start = [position].into_iter().chain(earlier).nth(back);
                    let holds = start.and_then(|start| self.attempt(step, start)).is_some();
                    step = (holds != is_negated && !self.is_aborted).then_some(next)?;
                }
                Step::Accept => return Some(position),
            }
        }
    }

    fn close(&mut self, capture: usize, start: usize, end: usize) -> Option<usize> {
        let verdict = (self.review)(capture, start, end);
        self.is_aborted = matches!(verdict, Verdict::Abort);
        let Verdict::Accept(end) = verdict else { return None };
        self.set(2 * capture, start);
        self.set(2 * capture + 1, end);
        Some(end)
    }

    /// Matches the text of a capture again.
    fn repeat(&self, capture: usize, ignores_case: bool, position: usize) -> Option<usize> {
        let mut rest = self.text[position..].chars();
        let is_same = |a: char, b: char| a == b || ignores_case && a.to_lowercase().eq(b.to_lowercase());
        let mut wanted = self.text.get(self.registers[2 * capture]..self.registers[2 * capture + 1])?.chars();
        wanted.all(|a| rest.next().is_some_and(|b| is_same(a, b))).then(|| self.text.len() - rest.as_str().len())
    }
}
