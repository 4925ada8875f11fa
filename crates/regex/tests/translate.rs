use apus_regex::{Scalars, translate};
use expect_test::expect;

#[test]
fn patterns_translate_or_are_refused() {
    let patterns = [
        r"(?<year>[0-9]{4})(?:-(x))?",
        r"(a)|(b)+?",
        r"(?i)a(?-i:b)\1(c)",
        "(?x) a # comment\n \\ {x}",
        r"[^a-c\-&&[\x41]]\Q+\E",
        "(",
        "a)",
        "*a",
        "a{3,1}",
        "[z-a]",
        "(?<n>a)(?<n>b)",
        r"(a)\2",
    ];
    let describe = |pattern: &str| match translate(pattern, 0, &mut Scalars) {
        Ok(translation) => {
            let captures: Vec<_> = translation.captures.iter().map(|it| (it.name.as_deref(), it.is_optional)).collect();
            format!("{} {captures:?}\n", translation.pattern)
        }
        Err(error) => format!("{}: {}\n", error.offset, error.message),
    };
    expect![[r#"
        ([0-9]{4,4})(?:\x{2d}(x)){0,1} [(Some("year"), false), (None, true)]
        (a)|(b){1,}? [(None, true), (None, true)]
        (?i:a)(?:b)(?i:(?:\1))((?i:c)) [(None, false)]
        a\x{20}\x{7b}x\x{7d} []
        [^a-c\x{2d}&&[A]](?:\x{2b}) []
        1: expected ')'
        1: closing ')' does not balance any opening '('
        0: a quantifier must follow an expression
        6: a quantifier's lower bound is above its upper bound
        4: invalid character class range
        12: a capture's name must be unique
        5: a backreference names a capture that does not exist
    "#]]
    .assert_eq(&patterns.map(describe).concat());
}
