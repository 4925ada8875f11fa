//! The types, expressions and statements that programs are made of.
//!
//! In a template, `{i}` stands for an expression of the type with that letter, `{I}` for a place of it that can be
//! written (the same place wherever it recurs), and `{#}` for a small number. Nothing here can trap, overlap an
//! access, make a cycle or grow without bound, and no collection is ever empty.

pub struct Type {
    pub letter: char,
    pub name: &'static str,
    /// Needs no other expression.
    pub literal: &'static str,
    pub expressions: &'static [&'static str],
    /// Writable places within a variable of another type, or a global.
    pub places: &'static [&'static str],
}

const fn ty(
    letter: char,
    name: &'static str,
    literal: &'static str,
    expressions: &'static [&'static str],
    places: &'static [&'static str],
) -> Type {
    Type { letter, name, literal, expressions, places }
}

pub const TYPES: &[Type] = &[
    ty(
        'i',
        "Int",
        "{#}",
        &[
            "({i} &+ {i})",
            "({i} &* Int({#}))",
            "{a}.count",
            "{a}[0]",
            "{n}.size",
            "{r}.size",
            "{h}.weigh({n})",
            "{n}.weigh({n})",
            "{f}({i})",
            "{g}[0].count",
            "({o}?.size ?? {#})",
            "{s}.utf8.count",
            "({n}.scale &+ {n}.anchor.size)",
            "first({l}, \\.record.size)",
            "read({r}, \\.size)",
            "total({r}, {n})",
            "[{i}, {i}, {#}].reduce(0, &+)",
        ],
        &["{N}.size", "{R}.size", "{A}[0]", "{H}.size", "{G}[0][0]"],
    ),
    ty(
        's',
        "String",
        "\"a literal that is too long to be small {#}\"",
        &["String({i})", "joined({s}, {s})", "{n}.name", "{r}.name", "{n}.label", "read({n}, \\.name)"],
        &["{N}.name", "{R}.name", "Shared.name"],
    ),
    ty(
        'a',
        "[Int]",
        "[{#}, {#}, {#}]",
        &[
            "[{i}, {i}]",
            "[Int](repeating: {i}, count: 1 + {#})",
            "{n}.items",
            "{r}.items",
            "{n}.record.items",
            "{g}[0]",
            "({d}[0] ?? {a})",
            "{a}.map({f})",
            "Shared.items",
            "filled({i})",
            "published({i})",
            "{n}.snapshot",
            "doubled({s}, {i}).1",
        ],
        &["{N}.items", "{R}.items", "{G}[0]", "{L}[0].items", "{N}.record.items", "Shared.items"],
    ),
    ty('g', "[[Int]]", "[[{#}], [{#}, {#}]]", &["[{a}, {a}]", "[[Int]](repeating: {a}, count: 3)"], &[]),
    ty(
        'n',
        "Node",
        "Node({#}, [{#}])",
        &["Node({i}, {a})", "(Leaf({i}, {a}) as Node)", "({o} ?? {n})", "{l}[0]", "({h} as? Node ?? {n})"],
        &["{L}[0]"],
    ),
    ty(
        'o',
        "Node?",
        "Node?.none",
        &["Optional({n})", "{n}.next", "{r}.node", "Shared.node"],
        &["{R}.node", "Shared.node"],
    ),
    ty('l', "[Node]", "[Node({#}, [{#}])]", &["[{n}, {n}]", "Array({l}.reversed())", "doubled({n}, {a}).0"], &[]),
    ty(
        'r',
        "Record",
        "Record(size: {#}, name: \"r\", items: [{#}], node: nil)",
        &["Record(size: {i}, name: {s}, items: {a}, node: {o})", "{n}.record"],
        &[],
    ),
    ty(
        't',
        "Tree",
        "Tree.empty",
        &["Tree.items({a})", "Tree.held({n}, {s})", "Tree.pair({t}, {i})", "{t}.adding({#})"],
        &[],
    ),
    ty(
        'h',
        "any Shape",
        "(Dot(size: {#}) as any Shape)",
        &["({r} as any Shape)", "({n} as any Shape)", "(Dot(size: {i}) as any Shape)"],
        &[],
    ),
    ty('f', "(Int) -> Int", "({ (x: Int) -> Int in x &+ {#} })", &[], &[]),
    ty('d', "[Int: [Int]]", "([0: [{#}]] as [Int: [Int]])", &["([1: {a}] as [Int: [Int]])"], &[]),
];

/// These give a value of whatever type `?` is replaced by.
pub const GENERIC_EXPRESSIONS: &[&str] =
    &["same({?})", "either({i}, {?}, {?})", "Cell({?}).value", "({i} & 1 == 0 ? {?} : {?})"];

/// Operands are named first, so that they are never evaluated during an access.
pub const STATEMENTS: &[&str] = &[
    "do { let e = {i}; if {A}.count < 8 { {A}.append(e) } }",
    "do { let e = {i}; for k in {A}.indices { {A}[k] &+= e } }",
    "do { let e = {i}; for k in 0..<{A}.count { let old = {A}; {A}[k] = e; note(digest(old)) } }",
    "do { let e = {i}; for j in {G}.indices { for k in {G}[j].indices { {G}[j][k] ^= e &+ j } } }",
    "do { let e = {a}; {A} = joined({A}, e) }",
    "do { let e = {i}; if {D}[pick(e, 3), default: []].count < 6 { {D}[pick(e, 3), default: []].append(e) } }",
    "do { let e = {n}; if {L}.count < 5 { {L}.append(e) } else { {L}.removeFirst() } }",
    "do { let e = {s}; if {S}.utf8.count < 60 { {S} += e } }",
    "do { let e = {i}; {A}[0] = e; let old = {A}; {A}[0] &+= 1; {A}[{A}.count - 1] ^= 5; note(digest(old)) }",
    "do { let e = {a}; for k in 0..<min({#}, e.count, {A}.count) { {A}[k] = {A}[0] &+ e[k] } }",
    "do { let e = {i}; for k in 0...{A}.count - 1 where (k &+ e) & 1 == 0 { {A}[k] &*= 3 } }",
    "do { var old = {a}; for k in 0..<{A}.count { {A}[k] &+= 1; if k == {#} & 1 { old = {A} } }; note(digest(old)) }",
    "do { let e = {i}; var k = 0; while k < {A}.count { {A}[k] ^= e; if {A}[k] & 3 == 0 { break }; k += 1 }; note(k) }",
    "do { let e = {G}; let j = e.count - 1; for k in 0..<e[j].count { {G}[j][k] &+= {G}[0][0] &+ e[j][k] } }",
    "do { let e = {a}; for k in 0..<{#} { {G}[0][0] &+= k; if k == 1 { {G}[{G}.count - 1] = e } } }",
    "do { for k in 0..<{#} { {G}[0][0] &+= k; {G}[{G}.count - 1] = {G}[0] } }",
    "do { let (e, f) = ({n}, {n}); for k in 0..<min(e.items.count, f.items.count) { e.items[k] &+= f.items[0] } }",
    "do { var e = filled({i}); e[0] = 1; {A} = e; e[0] = 2; note(digest(e)) }",
    "do { var e = {a}; for k in e.indices { e[k] &+= k }; note(digest(e)) }",
    "do { let e = {i}; for k in [e, {#}, e &* 2] { {A}[0] &+= k } }",
    "do { var e = {r}; bump(&e, \\.items); e[keyPath: \\.size] &+= 1; note(digest(e)) }",
    "{T} = {T}.adding({#})",
    "{A}.reverse()",
    "sort(&{A})",
    "{n}.link({o})",
    "if case .items(var e) = {T}, e.count < 8 { e.append({#}); {T} = .items(e) }",
    "if case let .pair(e, _) = {T} { {T} = e }",
    "if case let .held(e, _) = {t} { e.size &+= 1 }",
    "do { var e = {o}; while let node = e { note(node.size); e = node.next } }",
    "do { let e = {n}; weak var w = e; note(w?.size ?? -1); w = nil; withExtendedLifetime(e) {} }",
];
