func jumps(_ values: [Int]) {
    outer: for value in values {
        defer { break } // error: cannot transfer control out of a 'defer'
        defer { return } // error: cannot transfer control out of a 'defer'
        values.forEach { _ in continue outer } // error: cannot find label 'outer'
        check: if value > 0 { continue check } // error: can only name a loop
        let sign = if value < 0 { -1 } else { break } // error: cannot transfer control
        print(sign)
    }
    if values.isEmpty { break } // error: only allowed inside a loop
    fallthrough // error: only allowed inside a 'switch'
}

func results(_ flag: Bool) -> Int {
    let partial = if flag { 1 } // error: unconditional 'else'
    let wordy = if flag { print("one"); 1 } else { 2 } // error: must be one expression
    if flag { return } // error: needs a value of type 'Int'
    return partial + wordy
}

func mixed(_ flag: Bool) -> some Equatable { // error: one underlying type
    if flag { return 1 }
    return "one"
}

func unfit() -> some Sequence { 1 } // error: does not meet the constraints

struct Sure {
    init(_ value: Int) { if value < 0 { return nil } } // error: only a failable initializer
    init?(text: String) { return 1 } // error: 'nil' is the only value
    init(other: String) { self.init(text: other) } // error: must add '!'
}

func declarations(a: Int) {
    let b = a
    var b = a // error: invalid redeclaration of 'b'
    let (c, c) = (a, a) // error: invalid redeclaration of 'c'
    let (d, e) = (a, a, a) // error: tuple pattern of 2 elements
    var f // error: needs a type annotation
    weak var g: Int? = a // error: only to class types
    _ = a < b < a // error: non-associative
    _ = a <=> b // error: cannot find infix operator
}

return // error: only allowed inside a function

func chained(_ count: Int) -> Int {
    let sign = if count < 0 { -1 } // error: unconditional 'else'
    else if count > 0 { 1 }
    return sign
}

func wrongElements() -> some Sequence<String> { 1...2 } // error: does not meet the constraints
