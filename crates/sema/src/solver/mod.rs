//! Type checking of expressions, by solving constraints.
//!
//! # Stages
//!
//! [`check()`] takes one expression, from a [`Host`] that checks the statements around it, through these:
//!
//! 1. [`prepare`] looks up its names and yields a [`tree`].
//! 2. [`generate`] states each [`constraint`]. The [`system`] decides it at once if it can, and retries the others as
//!    [`variables`] are bound. Most expressions end here.
//! 3. Where that stops, the [`search`] splits what is left into independent [`components`]. For each it gathers
//!    [`bounds`], has [`decide`] pick what to guess, and in [`branch`] tries the [`bindings`] of a variable or the
//!    overloads of a name. The lowest [`score`] wins, and [`rank`] breaks ties, mostly by [`specialization`].
//! 4. [`apply`] builds the typed tree from the [`solution`]. With none, the tree may get [`rewrites`] and be solved
//!    again. Otherwise [`blame`] has kept one failure, [`localize`] narrows it and [`diagnose`] words it.
//!
//! The rules that decide constraints:
//!
//! | about | where |
//! | --- | --- |
//! | two types | [`unify`], [`convert`], [`pointers`], [`bridging`] |
//! | generics | [`generics`], [`packs`], [`opening`] |
//! | what a name may be | [`members`], [`candidates`], [`index`], [`mutability`] |
//! | which of those it is | [`overloads`], [`site`], [`prune`], [`favor`], [`choose`] |
//! | calls | [`arguments`], [`calls`] |
//! | other expressions | [`literals`], [`closures`], [`statements`], [`key_paths`], [`mod@derive`] |
//!
//! [`facts`] and [`forms`] answer their questions about types, with and without a context.
//!
//! # Model
//!
//! Every node has a type, which may contain variables. A guess is made inside an attempt, which is always undone:
//! only its solution, a list of records about nodes, outlives it. A closure gets its type once it meets its context.
//! A body of one expression then joins the system, while statements are checked by the host, once for each choice of
//! the types around them.
//!
//! Scoring and ranking follow swiftc. The search runs in [`passes`]: a greedy one, which commits to an overload that
//! matches its arguments exactly and to a variable's first bounds, and only if that fails a thorough one.
//!
//! # Blind spots
//!
//! - The first pass to find a solution wins, as does the first binding of a variable that works. So a better
//!   solution, or an ambiguity, can go unseen.
//! - There are no lvalue types. Mutability only guides the choice of an overload, and is checked on the typed tree.
//! - `Sendable` is taken on trust unless it can choose an overload. Types that must be the same may differ in that,
//!   in whether a function escapes, and in a tuple label that one of them lacks.
//! - The expressions inside a string interpolation are solved afterwards, and say nothing about the rest.
//! - The search has a budget of steps that grows with the expression. Past it, the expression is "too complex".

mod apply;
mod arguments;
mod bindings;
mod blame;
mod bounds;
mod branch;
mod bridging;
mod calls;
mod candidates;
mod check;
mod choose;
mod closures;
mod components;
mod constraint;
mod convert;
mod decide;
mod derive;
mod diagnose;
mod facts;
mod favor;
mod forms;
mod generate;
mod generics;
mod host;
mod index;
mod key_paths;
mod literals;
mod localize;
mod members;
mod mutability;
mod opening;
mod overloads;
mod packs;
mod passes;
mod pointers;
mod prepare;
mod prune;
mod rank;
mod rewrites;
mod score;
mod search;
mod site;
mod solution;
mod specialization;
mod statements;
mod system;
mod tree;
mod unify;
mod variables;

pub use check::{check, check_pack_elements};
pub use forms::{shuffle, without_optionals};
pub use host::{BodyContext, Expected, Host, Purpose, Term};
