//! `#_registerTests`: the code that tells the test libraries about every test in the module.

use apus_resolve::Syntax;
use apus_syntax::ast::{self, AttributeArguments, Expr, ExprKind};
use apus_types::{Access, Context, DeclFlags, DeclId, DeclKind};
use rustc_hash::FxHashSet;
use ustr::Ustr;

use super::{Site, quoted};
use crate::module::ModuleChecker;

pub const REGISTER_TESTS: &str = "_registerTests";

/// Statements, each group with the declaration in whose scope it is to be checked.
pub fn registrations(module: &ModuleChecker) -> Vec<(DeclId, Vec<ast::Stmt>)> {
    let cx = module.cx;
    let base = cx
        .module_named("XCTest")
        .and_then(|xctest| cx.top_level("XCTestCase".into()).iter().copied().find(|decl| decl.module == xctest));
    let mut found = Vec::new();
    for decl in cx.source_decls() {
        if cx.is_class(decl)
            && cx.generic_params(decl).is_empty()
            && cx.class_chain(decl).any(|class| Some(class) == base)
        {
            found.extend(test_methods(cx, decl).into_iter().map(|method| (decl, xctest(module, decl, method))));
        } else if let (Some(arguments), Syntax::Func(_, func)) =
            (macro_arguments(module, decl, "Test"), module.resolver.syntax(decl))
        {
            found.push((decl, swift_test(module, decl, func, arguments)));
        }
    }
    found
}

fn site(module: &ModuleChecker, decl: DeclId) -> Site<'static> {
    Site { cx: module.cx, diagnostics: module.diagnostics, span: module.cx.decl(decl).span }
}

fn qualified(cx: &Context, decl: DeclId) -> String {
    format!("{}.{}", cx.module_name(cx.module()), cx.qualified_name(decl))
}

/// The test methods of a class, inherited ones included, by name.
fn test_methods(cx: &Context, class: DeclId) -> Vec<DeclId> {
    let classes = cx.class_chain(class).take_while(|class| class.module == cx.module());
    let contexts = classes.flat_map(|class| std::iter::once(class).chain(cx.extensions(class).iter().copied()));
    let mut seen = FxHashSet::default();
    let mut methods: Vec<_> = contexts
        .flat_map(|context| cx.children(context).iter().copied())
        .filter(|&member| {
            let decl = cx.decl(member);
            decl.kind == DeclKind::Func
                && decl.name.starts_with("test")
                && decl.params.is_empty()
                && decl.generic_params.is_empty()
                && decl.access >= Access::Internal
                && !decl.has(DeclFlags::STATIC | DeclFlags::UNAVAILABLE)
                && cx.interface_type(member).as_function().is_some_and(|ty| ty.result.is_void())
                && seen.insert(decl.name)
        })
        .collect();
    methods.sort_by_key(|&method| cx.decl(method).name.as_str());
    methods
}

fn xctest(module: &ModuleChecker, class: DeclId, method: DeclId) -> Vec<ast::Stmt> {
    let (cx, name) = (module.cx, module.cx.decl(method).name);
    let (suite, class_name) = (quoted(&qualified(cx, class)), cx.decl(class).name);
    let is_async = cx.interface_type(method).as_function().is_some_and(|ty| ty.is_async);
    let (register, effects) = if is_async { ("__registerAsync", "try await") } else { ("__register", "try") };
    let text = format!(
        "`{class_name}`.{register}(`{class_name}`.self, suite: {suite}, method: {}) {{ {effects} $0.`{name}`() }}",
        quoted(&name)
    );
    // An inherited method may be in another file, where the class cannot be named.
    let is_near = cx.decl(method).span.file == cx.decl(class).span.file;
    site(module, if is_near { method } else { class }).statements(&text, &[])
}

fn macro_arguments<'a>(module: &'a ModuleChecker, decl: DeclId, name: &str) -> Option<&'a [ast::Argument]> {
    let attached = module.attached_macros.get(&module.resolver.syntax(decl).decl()?.id)?;
    match &attached.iter().find(|attribute| attribute.name.name == name)?.arguments {
        AttributeArguments::Custom { arguments: Some(arguments), .. } => Some(arguments),
        _ => Some(&[]),
    }
}

/// What `@Test(...)` or `@Suite(...)` says.
struct Description<'a> {
    display_name: Option<&'a str>,
    traits: &'a [ast::Argument],
    /// What follows `arguments:`.
    collections: &'a [ast::Argument],
}

fn describe(arguments: &[ast::Argument]) -> Description<'_> {
    let first_label = arguments.iter().position(|argument| argument.label.is_some());
    let (before, collections) = arguments.split_at(first_label.unwrap_or(arguments.len()));
    match before {
        [ast::Argument { value: Expr { kind: ExprKind::String(name), .. }, .. }, traits @ ..] => {
            Description { display_name: Some(name), traits, collections }
        }
        traits => Description { display_name: None, traits, collections },
    }
}

fn swift_test(
    module: &ModuleChecker,
    test: DeclId,
    func: &ast::FuncDecl,
    arguments: &[ast::Argument],
) -> Vec<ast::Stmt> {
    let (cx, decl) = (module.cx, module.cx.decl(test));
    let Description { display_name, traits: own_traits, collections } = describe(arguments);
    if collections.len() != func.params.len() && (collections.len() != 1 || func.params.is_empty()) {
        module
            .diagnostics
            .error(decl.span, "'@Test' needs 'arguments:' with one collection for each parameter, or one of tuples");
        return Vec::new();
    }
    let mut holes = Vec::new();
    let mut hole = |argument: &ast::Argument| {
        holes.push(argument.value.clone());
        format!("$hole{}", holes.len() - 1)
    };
    let suites: Vec<_> = std::iter::successors(cx.parent_nominal(test), |&suite| cx.parent_nominal(suite)).collect();
    let suite_traits = suites
        .iter()
        .rev()
        .flat_map(|&suite| describe(macro_arguments(module, suite, "Suite").unwrap_or_default()).traits);
    let traits = suite_traits.chain(own_traits).map(&mut hole).collect::<Vec<_>>().join(", ");
    let sequences: Vec<_> = collections.iter().map(hole).collect();
    let body = case_loops(module, test, func, &sequences);
    let id = match suites.first() {
        Some(&suite) => format!("{}/{}", qualified(cx, suite), decl.full_name()),
        None => qualified(cx, test),
    };
    let (id, name, display_name) =
        (quoted(&id), quoted(&decl.full_name()), display_name.map_or("nil".to_owned(), quoted));
    let text = format!(
        "Testing.Test.__register({id}, name: {name}, displayName: {display_name}, traits: {{ [{traits}] }}) {{ {body} }}"
    );
    site(module, test).statements(&text, &holes)
}

/// Runs a test once for each combination of elements of `sequences`. A lone sequence gives all the arguments.
fn case_loops(module: &ModuleChecker, test: DeclId, func: &ast::FuncDecl, sequences: &[String]) -> String {
    let names: Vec<_> = (0..func.params.len()).map(|index| format!("__argument{index}")).collect();
    let types: Vec<_> = func.params.iter().map(|param| module.diagnostics.text(param.ty.span)).collect();
    let call = test_call(module.cx, test, &names);
    let mut body = format!("await Testing.Test.__runCase([{}]) {{ {call} }}", names.join(", "));
    let width = if sequences.len() == 1 { names.len() } else { 1 };
    for (sequence, (names, types)) in sequences.iter().zip(names.chunks(width).zip(types.chunks(width))).rev() {
        body = format!("for ({}): ({}) in try await {sequence} {{ {body} }}", names.join(", "), types.join(", "));
    }
    body
}

/// Calls a test function, on a new instance of its suite if it needs one.
fn test_call(cx: &Context, test: DeclId, names: &[String]) -> String {
    let decl = cx.decl(test);
    let labelled = |(label, name): (Option<Ustr>, &String)| {
        label.map_or_else(|| name.clone(), |label| format!("`{label}`: {name}"))
    };
    let call = format!("`{}`({})", decl.name, decl.labels().zip(names).map(labelled).collect::<Vec<_>>().join(", "));
    match cx.parent_nominal(test).filter(|_| !decl.is_static()) {
        Some(suite) => format!("var __suite = try await `{}`(); _ = try await __suite.{call}", cx.decl(suite).name),
        None => format!("_ = try await {call}"),
    }
}
