// Every way of recording a case, in registers and in memory, seen by specialized and by unspecialized code.
final class Token {
    nonisolated(unsafe) static var live = 0
    let id: Int
    init(_ id: Int) { self.id = id; Token.live += 1 }
    deinit { Token.live -= 1 }
}
extension Token: CustomStringConvertible { var description: String { "#\(id)" } }

enum InPointer { case none, first(Token), second(Token), small(Int32) }
enum InBool { case left(Bool), right(Bool), neither }
enum InPadding { case wide(Int8, Int64), narrow(Int8, Float), empty }
enum Mixed { case real(Double), whole(Int), text(String), action(() -> Int), pair(Float, Float) }
enum Nested { case inner(InPointer), flag(InBool), other(Token) }
enum Niche { case before, value(String), after, last }
struct Wide { var a = (1, 2, 3, 4, 5, 6); var token: Token; var b = (7.5, 8, 9, 10, 11) }
enum Large { case one(Wide), two(Token, Wide), any(Any), none }
enum Either<A, B> { case left(A), right(B), neither }

@inline(never) func show<T>(_ values: [T]) {
    let copies: [T??] = values.map { $0 } + [.some(nil), nil]
    print(MemoryLayout<T>.size, MemoryLayout<T?>.size, copies.map { $0.map { $0.map { "\($0)" } ?? "inner" } ?? "outer" })
}

func weight(_ value: Nested) -> Int {
    switch value {
    case .inner(.first(let token)), .other(let token): token.id
    case .inner(.second(let token)): -token.id
    case .inner(.small(let number)): Int(number)
    case .flag(.left(let bit)), .flag(.right(let bit)): bit ? 100 : 200
    default: 0
    }
}

func run() {
    show([InPointer.none, .first(Token(1)), .second(Token(2)), .small(-3)])
    show([InBool.left(true), .right(false), .right(true), .neither])
    show([InPadding.wide(-1, -2), .narrow(-3, 4.5), .empty])
    show([Mixed.real(-0.5), .whole(.min), .text("longer than fifteen bytes"), .action { 1 }, .pair(1, 2)])
    show([Niche.before, .value(""), .value(String(repeating: "x", count: 20)), .after, .last])
    show([Either<Token, Int8>.left(Token(3)), .right(-1), .neither])
    let nested: [Nested] = [.inner(.first(Token(4))), .inner(.second(Token(5))), .inner(.small(-6)), .inner(.none),
                            .flag(.right(true)), .flag(.left(false)), .other(Token(7))]
    print(nested.map(weight))

    // Two large values change places on a back edge.
    var (x, y) = (Large.one(Wide(token: Token(8))), Large.two(Token(9), Wide(token: Token(10))))
    for round in 0..<5 { (x, y) = (y, round == 3 ? .any(Wide(token: Token(11))) : x) }
    for value in [x, y, .none] {
        switch value {
        case .one(let wide): print("one", wide.token, wide.b)
        case .two(let token, let wide): print("two", token, wide.token, wide.a)
        case .any(let boxed): print("any", (boxed as! Wide).token)
        case .none: print("none")
        }
    }
}
run()
print(Token.live)
