//! Source text in; the tree and the errors out.

use apus_diagnostics::Diagnostics;
use apus_syntax::{LanguageMode, ParseOptions, dump, parse};
use expect_test::{Expect, expect};

fn parsed(source: &str) -> (String, String) {
    let diagnostics = Diagnostics::new();
    let options =
        ParseOptions { defines: vec!["FLAG".into()], language_mode: LanguageMode::Swift6, ..ParseOptions::default() };
    let unit = parse(diagnostics.add_file("t", source.to_owned()), &options, &diagnostics);
    let rendered = diagnostics.render(false);
    let headlines = rendered.lines().filter(|line| line.starts_with("t:")).flat_map(|line| [line, "\n"]).collect();
    (dump(&unit, &diagnostics), headlines)
}

fn check(source: &str, expected: Expect) {
    let (tree, errors) = parsed(source);
    expected.assert_eq(&(tree + &errors));
}

#[test]
fn literals() {
    let source = "\u{feff}#!/bin/swift\r\n[-0x1.8p1, 1_0e-1, 0b11, t.0.1, \"\\u{e9}\\(a, b: \"\\(c)\")\", #\"\\n\\#t\"#, /a(b)/, #/ /#]\r\n\
                  \"\"\"\r\n  a\\\r\n  b\r\n\r\n   \\(c)\r\n  \"\"\"";
    check(
        source,
        expect![[r#"
        array
          float -3.0
          float 1.0
          integer 3
          tuple_index 1
            tuple_index 0
              name t
          interpolation "é" _ ""
            name a
            label b
              interpolation "" _ ""
                name c
          string "\\n\t"
          regex "a(b)"
          regex " "
        interpolation "ab\n\n " _ ""
          name c
    "#]],
    );
}

#[test]
fn whitespace_and_lookahead_decide_operators() {
    check(
        "a?.b! = c < d ? -e : F<G<H>>.i as? J\nf(+, &x, y...)\n(k)",
        expect![[r#"
        sequence = < ?: Conditional
          optional_chain
            force_unwrap
              member b
                bind_optional
                  name a
          name c
          name d
          prefix -
            name e
          member i
            specialize
              name F
              type G<H>
          type J
        call
          name f
          name +
          in_out
            name x
          postfix ...
            name y
        paren
          name k
    "#]],
    );
}

#[test]
fn closures_and_statement_heads() {
    check(
        "if a.has { $0 } { f { [weak self] x in x } done: { $1 } }\nvar v = g { didSet {} }",
        expect![[r#"
        if
          call
            member has
              name a
            closure $0
              block
                name $0
          block
            call
              name f
              closure [Weak self] x
                name self
                block
                  name x
              label done
                closure $0 $1
                  block
                    name $1
        var
          name_pattern v
          name g
          accessor didSet
            block
    "#]],
    );
}

#[test]
fn patterns() {
    check(
        "switch v { case let .a(x, _)?, is T where c: fallthrough\n@unknown default: break }",
        expect![[r#"
        switch
          name v
          binding_pattern let
            expr_pattern
              optional_chain
                bind_optional
                  call
                    implicit_member a
                    name_pattern x
                    discard
          is_pattern
            type T
          name c
          block
            fallthrough
          block
            break
    "#]],
    );
}

#[test]
fn declarations() {
    let source = "@frozen public struct S<each T, let n: Int>: ~Copyable {
        private(set) var a, b: [n of Int]
        static func <<<U>(l: inout U, r: @escaping () throws(E) -> U) where U: P {}
        subscript(i: Int = 0) -> some P { _read { yield i } }
    }";
    check(
        source,
        expect![[r#"
        struct S @frozen public
          type Int
          type ~Copyable
          var private(set)
            name_pattern a
            type [n of Int]
            name_pattern b
            type [n of Int]
          func << static
            type U
            type P
            param _ l
              type U
            param _ r
              type @escaping () throws(E) -> U
            block
          subscript
            param _ i
              type Int
              integer 0
            type some P
            accessor _read
              block
                yield
                  name i
    "#]],
    );
}

#[test]
fn conditional_compilation() {
    let source = "#if os(Linux) && !FLAG\nno\n#elseif compiler(>=7) && future(x)\n%% )\n#else\nyes\n#endif
        base\n#if FLAG\n.member\n#endif\n#if swift(>=6)\n@inline(never)\n#endif\nfunc f() {}";
    check(
        source,
        expect![[r#"
        name yes
        member member
          name base
        func f @inline(never)
          block
    "#]],
    );
}

#[test]
fn recovery_reports_each_error_once() {
    check(
        "f(1, 2\nlet a = 0b12\nstruct S { func (x) {}\n var ok = \"\\q\" }\nb c\n}\nlast",
        expect![[r#"
            error
            error
            struct S
            name b
            name last
            t:2:1: error: expected ',' or ')', found keyword 'let'
            t:2:9: error: invalid digit in number literal
            t:3:17: error: expected a function name, found '('
            t:4:13: error: invalid escape sequence in literal
            t:5:3: error: expected ';' or a new line between consecutive statements, found 'c'
            t:6:1: error: extraneous '}' at top level
        "#]],
    );
}

#[test]
fn deep_nesting_is_refused() {
    let run = || {
        for source in
            ["(".repeat(100_000), "a".to_owned() + &".b".repeat(100_000), "{".repeat(100_000), "\"\\(".repeat(10_000)]
        {
            assert!(parsed(&source).1.contains("nested too deeply"), "{}", &source[..8]);
        }
    };
    std::thread::Builder::new().stack_size(256 << 20).spawn(run).unwrap().join().unwrap();
}
