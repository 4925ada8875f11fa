//! The sizes here are those that swiftc 6.2 gives on x86-64 Linux.

use apus_abi::{EnumLayout, Layout, RecordBuilder, Representation};
use expect_test::expect;

fn record(fields: &[Layout]) -> Layout {
    let mut builder = RecordBuilder::default();
    for field in fields {
        builder.push(field);
    }
    builder.finish()
}

fn cases(payloads: &[Layout], empty: usize, is_dependent: bool) -> EnumLayout {
    let cases: Vec<_> = std::iter::repeat_n(None, empty).chain(payloads.iter().copied().map(Some)).collect();
    EnumLayout::new(&cases, is_dependent)
}

#[test]
fn enums_have_swifts_sizes() {
    let int = Layout::scalar(8);
    let string = record(&[int, Layout::TAGGED_REFERENCE]);
    let optional = |wrapped| cases(&[wrapped], 1, true);
    let examples = [
        ("three empty cases", cases(&[], 3, false)),
        ("300 empty cases", cases(&[], 300, false)),
        ("Int?", optional(int)),
        ("Int??", optional(optional(int).layout)),
        ("Bool??", optional(optional(Layout::BOOL).layout)),
        ("Void?", optional(Layout::EMPTY)),
        ("String?", optional(string)),
        ("Any?", optional(Layout::existential(Representation::Opaque, 0))),
        ("(Int, Bool)?", optional(record(&[int, Layout::BOOL]))),
        ("UnsafeRawPointer??", optional(optional(Layout::RAW_POINTER).layout)),
        ("String | String", cases(&[string, string], 0, false)),
        ("Bool | Bool | empty", cases(&[Layout::BOOL; 2], 1, false)),
        ("Result<Bool, Bool>", cases(&[Layout::BOOL; 2], 0, true)),
        ("object | object | 2 empty", cases(&[Layout::REFERENCE; 2], 2, false)),
        ("function | function", cases(&[Layout::FUNCTION; 2], 0, false)),
        ("(Int8, Int) | Int8", cases(&[record(&[Layout::scalar(1), int]), Layout::scalar(1)], 0, false)),
    ];
    let report: String = examples.iter().map(|(name, e)| format!("{name}: {}, {:?}\n", e.layout.size, e.tag)).collect();
    expect![[r#"
        three empty cases: 1, Field { offset: 0, bytes: 1, shift: 0 }
        300 empty cases: 2, Field { offset: 0, bytes: 2, shift: 0 }
        Int?: 9, Field { offset: 8, bytes: 1, shift: 0 }
        Int??: 10, Field { offset: 9, bytes: 1, shift: 0 }
        Bool??: 1, Niche { offset: 0, bytes: 1, start: 3, empty_cases: 1, payload_case: 1 }
        Void?: 1, Field { offset: 0, bytes: 1, shift: 0 }
        String?: 16, Niche { offset: 8, bytes: 8, start: 0, empty_cases: 1, payload_case: 1 }
        Any?: 32, Niche { offset: 24, bytes: 8, start: 0, empty_cases: 1, payload_case: 1 }
        (Int, Bool)?: 9, Niche { offset: 8, bytes: 1, start: 2, empty_cases: 1, payload_case: 1 }
        UnsafeRawPointer??: 9, Field { offset: 8, bytes: 1, shift: 0 }
        String | String: 17, Field { offset: 16, bytes: 1, shift: 0 }
        Bool | Bool | empty: 1, Field { offset: 0, bytes: 1, shift: 1 }
        Result<Bool, Bool>: 2, Field { offset: 1, bytes: 1, shift: 0 }
        object | object | 2 empty: 8, Field { offset: 7, bytes: 1, shift: 0 }
        function | function: 17, Field { offset: 16, bytes: 1, shift: 0 }
        (Int8, Int) | Int8: 16, Field { offset: 7, bytes: 1, shift: 0 }
    "#]]
    .assert_eq(&report);
}

#[test]
fn fields_reuse_tail_padding() {
    let mut outer = RecordBuilder::default();
    outer.push(&record(&[Layout::scalar(8), Layout::BOOL]));
    assert_eq!(outer.push(&Layout::scalar(2)), 10);
    let layout = outer.finish();
    assert_eq!((layout.size, layout.stride(), layout.niche.offset), (12, 16, 8));
}
