//! Source text in; the resolved declarations, lookups and errors out.

use std::fmt::Write;
use std::sync::LazyLock;

use apus_diagnostics::Diagnostics;
use apus_resolve::{Resolver, Scope};
use apus_types::{Context, DeclId, DeclKind, ModuleFile, ModuleWriter};
use expect_test::{Expect, expect};

const LIBRARY: &str = "
public enum Never {}
public enum Optional<Wrapped> { case none, some(Wrapped) }
public protocol Error {}
public struct Int: Hashable {}
public struct Bool {}
public protocol Hashable {}
public protocol Sequence<Element> { associatedtype Element }
public struct Array<Element>: Sequence { public var count: Int { fatalError() } }
extension Array: Hashable where Element: Hashable {}
public struct Dictionary<Key: Hashable, Value> {}
";

fn resolve(cx: &'static Context, source: &'static str) -> (&'static Resolver, Scope) {
    let diagnostics: &'static Diagnostics = Box::leak(Box::default());
    let file = diagnostics.add_file("test.swift", source);
    let units = vec![apus_syntax::parse(file, &Default::default(), diagnostics)].leak();
    let resolver = Resolver::new(cx, diagnostics, units, None);
    resolver.check_declarations();
    assert_eq!(diagnostics.render(false), "");
    (resolver, Scope { file: file.id, decl: None })
}

fn resolve_program(source: &'static str) -> (&'static Resolver, Scope) {
    static BYTES: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let cx = Context::new("Swift");
        resolve(cx, LIBRARY);
        ModuleWriter::new(cx).finish()
    });
    let cx = Context::new("Test");
    cx.import(ModuleFile::open(&BYTES).expect("the library was just written"));
    resolve(cx, source)
}

fn describe(cx: &Context, decl: DeclId) -> String {
    let signature = cx.generic_signature(decl);
    let ty = cx.interface_type(decl).display_in(cx, signature);
    format!("{}{}: {ty}\n", cx.qualified_name(decl), cx.signature_text(signature))
}

/// Lists the functions, initializers and variables of a program.
fn check(source: &'static str, expected: Expect) {
    let cx = resolve_program(source).0.cx;
    let is_listed = |&decl: &DeclId| matches!(cx.decl(decl).kind, DeclKind::Func | DeclKind::Init | DeclKind::Var);
    expected.assert_eq(&cx.source_decls().filter(is_listed).map(|decl| describe(cx, decl)).collect::<String>());
}

/// Lists the members called `name` of the type of each parameter of the function `probe`.
fn check_members(source: &'static str, name: &str, expected: Expect) {
    let (resolver, scope) = resolve_program(source);
    let cx = resolver.cx;
    let probe = cx.top_level("probe".into())[0];
    let mut out = String::new();
    for param in cx.interface_type(probe).as_function().expect("'probe' is a function").params {
        writeln!(out, "{}", param.ty.display_in(cx, cx.generic_signature(probe))).unwrap();
        for member in resolver.lookup_member(Scope { decl: Some(probe), ..scope }, param.ty, name.into()) {
            let in_extension = cx.decl(member).parent.is_some_and(|p| cx.decl(p).kind == DeclKind::Extension);
            write!(out, "  {}{}", if in_extension { "extension " } else { "" }, describe(cx, member)).unwrap();
        }
    }
    expected.assert_eq(&out);
}

#[test]
fn signatures_gain_inferred_and_opaque_requirements() {
    check(
        "typealias Counts<T: Hashable> = [T: Int]
        func keys<K>(_ table: [[K]: Int]) {}
        func counts<S: Sequence>(_ items: S) -> Counts<S.Element> {}
        func sum(_ items: some Sequence<Int>) {}
        func attempt<E>(_ body: () throws(E) -> Int) throws(E) {}
        extension [Int] { func total() -> Element {} }",
        expect![[r#"
            keys(_:)<K where K: Hashable>: ([[K] : Int]) -> ()
            counts(_:)<S where S: Sequence, S.Element: Hashable>: (S) -> [S.Element : Int]
            sum(_:)<some Sequence<Int> where some Sequence<Int>: Sequence, some Sequence<Int>.Element == Int>: (some Sequence<Int>) -> ()
            attempt(_:)<E where E: Error>: (() throws(E) -> Int) throws(E) -> ()
            Array.total()<Element where Element == Int>: () -> Int
        "#]],
    );
}

#[test]
fn names_of_types_are_found_outward() {
    check(
        "struct Outer<T> { struct Inner<U> { var both: (T, U) }; typealias Same = Inner }
        extension Outer.Inner { func outer() -> Outer {} }
        class Base<T> { class Nested {} }
        class Derived: Base<Int> { func nested() -> Nested {}; func me() -> Self {} }
        protocol Step { associatedtype Output; typealias Pair = (Output, Output) }
        func pair<S: Step>(_ step: S) -> S.Pair {}
        func renamed(_ inner: Outer<Int>.Same<Bool>) {}
        func outer() { struct Array {}; func local(_ own: Array, _ library: Swift.Array<Int>) {} }",
        expect![[r#"
            Outer.Inner.both<T, U>: (T, U)
            Outer.Inner.init(both:)<T, U>: ((T, U)) -> Outer<T>.Inner<U>
            Outer.init()<T>: () -> Outer<T>
            Outer.Inner.outer()<T, U>: () -> Outer<T>
            Derived.nested(): () -> Base<Int>.Nested
            Derived.me(): () -> Self
            pair(_:)<S where S: Step>: (S) -> (S.Output, S.Output)
            renamed(_:): (Outer<Int>.Inner<Bool>) -> ()
            outer(): () -> ()
            outer().Array.init(): () -> Array
            outer().local(_:_:): (Array, [Int]) -> ()
            Base.init()<T>: () -> Base<T>
            Base.Nested.init()<T>: () -> Base<T>.Nested
            Derived.init(): () -> Derived
        "#]],
    );
}

#[test]
fn parameters_and_metatypes() {
    check(
        "protocol P {}
        typealias Action = () -> ()
        func closures(_ a: Action, _ b: @escaping Action, _ c: Action?, _ d: @autoclosure () -> Int, e: Action...) {}
        func metatypes(_ a: P.Type, _ b: any P.Type, _ c: (any P).Type, _ d: P.Protocol) {}",
        expect![[r#"
            closures(_:_:_:_:e:): (() -> (), @escaping () -> (), (() -> ())?, @autoclosure () -> Int, () -> ()...) -> ()
            metatypes(_:_:_:_:): (any P.Type, any P.Type, (any P).Type, (any P).Type) -> ()
        "#]],
    );
}

#[test]
fn implicit_initializers() {
    check(
        "struct Point { var x: Int; let fixed: Int = 0; var tag: Int? }
        struct Options { var level: Int = 0 }
        class Base<T> { init(value: T) {}; init?<S: Sequence>(all: S) where S.Element == T {} }
        class Derived: Base<Int> {}",
        expect![[r#"
            Point.x: Int
            Point.fixed: Int
            Point.tag: Int?
            Point.init(x:tag:): (Int, Int?) -> Point
            Options.level: Int
            Options.init(level:): (Int) -> Options
            Options.init(): () -> Options
            Base.init(value:)<T>: (T) -> Base<T>
            Base.init(all:)<T, S where S: Sequence, S.Element == T>: (S) -> Base<T>?
            Derived.init(value:): (Int) -> Derived
            Derived.init(all:)<S where S: Sequence, S.Element == Int>: (S) -> Derived?
        "#]],
    );
}

#[test]
fn convenience_initializers_are_inherited_with_all_designated_ones() {
    check_members(
        "class Base { init(a: Int) {}; convenience init() {} }
        class Complete: Base { override init(a: Int) {}; init(b: Int) {} }
        class Partial: Base { init(b: Int) {} }
        func probe(_: Complete, _: Partial) {}",
        "init",
        expect![[r#"
            Complete
              Complete.init(a:): (Int) -> Complete
              Complete.init(b:): (Int) -> Complete
              Base.init(): () -> Base
            Partial
              Partial.init(b:): (Int) -> Partial
        "#]],
    );
}

#[test]
fn requirements_defaults_and_overrides_hide_one_another() {
    check_members(
        "protocol P { func run() }
        protocol Q: P { func run() }
        extension P { func run() {}; func run(times: Int) {} }
        class Base: P { func run() {} }
        class Derived: Base { override func run() {}; private func run(secret: Int) {} }
        func probe<T: Q>(_: T, _: any P, _: Derived) {}",
        "run",
        expect![[r#"
            T
              Q.run()<Self where Self: Q>: () -> ()
              extension P.run(times:)<Self where Self: P>: (Int) -> ()
            any P
              P.run()<Self where Self: P>: () -> ()
              extension P.run(times:)<Self where Self: P>: (Int) -> ()
            Derived
              Derived.run(): () -> ()
              extension P.run()<Self where Self: P>: () -> ()
              extension P.run(times:)<Self where Self: P>: (Int) -> ()
        "#]],
    );
}

#[test]
fn a_program_shadows_the_members_of_the_library() {
    check_members(
        "extension Array { var count: Bool { false } }; func probe(_: [Int]) {}",
        "count",
        expect![[r#"
        [Int]
          extension Array.count<Element>: Bool
    "#]],
    );
}
