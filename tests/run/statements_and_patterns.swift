enum Token: Comparable, Hashable { case end, number(Int), pair(left: Int, right: String) }
enum Planet: String, CaseIterable { case mars, venus = "morning" }
enum Fault: Error { case code(Int), unknown }

func describe(_ token: Token?) -> String {
    switch token {
    case nil: "nothing"
    case .end: "end"
    case .number(let n) where n < 0, .pair(let n, "negative"): "negative \(n)"
    case .number(0...9)?: "digit"
    case let .pair(both)?: "pair \(both.left) \(both.right)"
    case .some: if token == .number(10) { "ten" } else { "large" }
    }
}
let tokens: [Token?] = [nil, .end, .number(-1), .pair(left: 2, right: "negative"), .number(3), .number(10), .pair(left: 1, right: "x")]
print(tokens.map(describe))
for case .number(let n)? in tokens where n > 0 { print(n) }
print(tokens.compactMap { $0 }.sorted().map(describe), Set(tokens + tokens).count)
print(Planet.allCases.map(\.rawValue), Planet(rawValue: "morning") == .venus, Planet(rawValue: "venus") as Any)

func fall(_ token: Token) {
    switch token {
    case .pair(let n, _): print("pair"); fallthrough
    case .number(let n): print("number", n); fallthrough
    default: print("done")
    }
}
fall(.pair(left: 7, right: ""))

func fail(_ n: Int) throws(Fault) { throw n > 0 ? .code(n) : .unknown }
func erased(_ n: Int) throws { try fail(n) }
do { try fail(1) } catch { if case .code(let n) = error { print("typed", n) } }
for n in 0...2 {
    do { try erased(n) } catch Fault.code(1), Fault.unknown { print("expected") } catch let fault as Fault { print(fault) }
}

func locals() {
    func report() { print(late) }
    let late = 3
    var total = 1 {
        willSet { print("will", newValue) }
        didSet { if total > 5 { total = oldValue } }
    }
    var doubled: Int { get { total * 2 } set { total = newValue / 2 } }
    lazy var cached: Int = { print("once"); return total }()
    doubled = 8
    total += 10
    print(total, doubled, cached, cached)
    report()
}
locals()

guard let first = tokens.last ?? nil else { fatalError() }
let text = describe(first)
func global() -> String { text }
search: for row in 1...3 {
    for column in 1...3 {
        if column > row { continue search }
        found: do { if row * column != 4 { break found }; print(global(), row, column); break search }
    }
}
