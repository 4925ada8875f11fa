//! C source in, Swift source out.

use apus_cimport::{Module, compile_glue, find_modules};
use expect_test::{Expect, expect};

fn module(source: &str) -> Module {
    Module { name: "M".to_owned(), source: source.to_owned(), ..Module::default() }
}

fn check(source: &str, expected: Expect) {
    let translation = module(source).translate(&[], &|_, is_system| is_system).unwrap();
    if let Some(glue) = translation.glue {
        compile_glue(&glue, &[]).unwrap();
    }
    expected.assert_eq(
        &translation.swift.replace("Swift.", "").replace('`', "").replace("@_transparent ", "").replace("@frozen ", ""),
    );
}

#[test]
fn functions_and_variables() {
    check(
        r#"#include <stddef.h>
        struct hidden;
        size_t count(const char *_Nonnull text, int pair[2], struct hidden *state) __asm__("count64");
        _Noreturn void stop(void (*_Nullable then)(void *));
        static inline int one() { return 1; }
        long double wide(void);
        _Complex double complex(void);
        extern const double scale;"#,
        expect![[r#"
            @_extern(c, "wide") @discardableResult public func wide() -> Float80
            @_extern(c, "_apus_M_one") @discardableResult public func one() -> Int32
            @_extern(c, "stop") @discardableResult public func stop(_: (@convention(c) (UnsafeMutableRawPointer?) -> Void)?) -> Never
            @_extern(c, "count64") @discardableResult public func count(_: UnsafePointer<Int8>, _: UnsafeMutablePointer<Int32>!, _: OpaquePointer!) -> Int
            @_extern(c, "_apus_M_scale") func _apus_M_scale() -> UnsafeMutablePointer<Double>
            public var scale: Double { _apus_M_scale().pointee }
        "#]],
    );
}

#[test]
fn only_constant_macros_are_imported() {
    check(
        r#"#define MASK (1ul << 40)
        #define HALF (1 / 2.0f)
        #define NAME "a\"" "b\n"
        #define OPEN (
        #define BLOCK do {} while (0)
        #define TYPE unsigned
        #define TWICE(x) (2 * x)
        #define LAST (-TWICE(4))"#,
        expect![[r#"
            public var MASK: UInt { 1099511627776 }
            public var HALF: Float { 0.5 }
            public var NAME: String { "a\"b\u{a}" }
            public var LAST: Int32 { -8 }
        "#]],
    );
}

#[test]
fn tail_padding_keeps_its_register_class() {
    check(
        "struct a { double d; float f; }; struct b { double d; int i; };",
        expect![[r#"
        public struct a {
          public var d: Double
          public var f: Float
          var _filler0: Float
          public init() { self = _zeroedC() }
          public init(d a0: Double, f a1: Float) { self.init(); self.d = a0; self.f = a1 }
        }
        public struct b {
          public var d: Double
          public var i: Int32
          var _filler0: UInt32
          public init() { self = _zeroedC() }
          public init(d a0: Double, i a1: Int32) { self.init(); self.d = a0; self.i = a1 }
        }
    "#]],
    );
}

#[test]
fn errors_in_headers_are_located() {
    let error = module("int f(missing_t x);").translate(&[], &|_, _| false).unwrap_err();
    expect![[r#"
        cannot import the C module 'M':
        module-includes.c:1:7: error: unknown type name 'missing_t'"#]]
    .assert_eq(&error.to_string());
}

#[test]
fn module_maps() {
    let folder = tempfile::tempdir().unwrap();
    let map = r#"module A [system] { // header "commented.h"
        umbrella header "a.h"  exclude header "no.h"  link "z"  export *
        explicit module Sub { header "sub.h" }
    }
    module B { textual header "b.h" }"#;
    std::fs::write(folder.path().join("module.modulemap"), map).unwrap();
    let modules = find_modules(&[], &[folder.path().to_owned()]).unwrap();
    let listed: String = modules.iter().map(|it| format!("{} {:?}\n{}", it.name, it.libraries, it.source)).collect();
    expect![[r#"
        A ["z"]
        #include "/a.h"
        #include "/sub.h"
        B []
    "#]]
    .assert_eq(&listed.replace(folder.path().to_str().unwrap(), ""));
}

#[test]
fn a_struct_that_another_module_defines_is_not_opaque() {
    let source = "typedef struct node node; struct other; void visit(node *, struct other *);";
    let translation = module(source).translate(&[], &|name, _| name == "node").unwrap();
    assert!(translation.swift.contains("(_: Swift.UnsafeMutablePointer<`node`>!, _: Swift.OpaquePointer!)"));
}
