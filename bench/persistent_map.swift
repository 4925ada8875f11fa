// An immutable balanced tree and an immutable list, rebuilt on every change.
// args: 400000

struct Random {
    var state: UInt64

    mutating func next(below limit: Int) -> Int {
        state = state &* 6364136223846793005 &+ 1442695040888963407
        return Int(state >> 33) % limit
    }
}

enum Map<Key: Comparable, Value> {
    case empty
    indirect case node(left: Map, key: Key, value: Value, right: Map, height: Int)

    var height: Int {
        guard case .node(_, _, _, _, let height) = self else { return 0 }
        return height
    }

    subscript(wanted: Key) -> Value? {
        guard case let .node(left, key, value, right, _) = self else { return nil }
        return wanted < key ? left[wanted] : key < wanted ? right[wanted] : value
    }

    private static func joining(_ left: Map, _ key: Key, _ value: Value, _ right: Map) -> Map {
        .node(left: left, key: key, value: value, right: right, height: max(left.height, right.height) + 1)
    }

    private static func balancing(_ left: Map, _ key: Key, _ value: Value, _ right: Map) -> Map {
        if left.height > right.height + 1, case let .node(outer, upper, upperValue, inner, _) = left {
            guard inner.height > outer.height, case let .node(a, middle, middleValue, b, _) = inner else {
                return joining(outer, upper, upperValue, joining(inner, key, value, right))
            }
            return joining(joining(outer, upper, upperValue, a), middle, middleValue, joining(b, key, value, right))
        }
        if right.height > left.height + 1, case let .node(inner, upper, upperValue, outer, _) = right {
            guard inner.height > outer.height, case let .node(a, middle, middleValue, b, _) = inner else {
                return joining(joining(left, key, value, inner), upper, upperValue, outer)
            }
            return joining(joining(left, key, value, a), middle, middleValue, joining(b, upper, upperValue, outer))
        }
        return joining(left, key, value, right)
    }

    func setting(_ newKey: Key, to newValue: Value) -> Map {
        guard case let .node(left, key, value, right, _) = self else { return .joining(.empty, newKey, newValue, .empty) }
        if newKey < key { return .balancing(left.setting(newKey, to: newValue), key, value, right) }
        if key < newKey { return .balancing(left, key, value, right.setting(newKey, to: newValue)) }
        return .joining(left, key, newValue, right)
    }

    func folded<Result>(_ start: Result, _ step: (Result, Value) -> Result) -> Result {
        guard case let .node(left, _, value, right, _) = self else { return start }
        return right.folded(step(left.folded(start, step), value), step)
    }
}

enum History {
    case start
    indirect case change(Int, History)

    func limited(to count: Int) -> History {
        guard count > 0, case let .change(amount, earlier) = self else { return .start }
        return .change(amount, earlier.limited(to: count - 1))
    }

    var total: Int {
        guard case let .change(amount, earlier) = self else { return 0 }
        return amount + earlier.total
    }
}

func run(_ changes: Int) {
    var random = Random(state: 7)
    var accounts = Map<Int, History>.empty
    var checkpoints: [Map<Int, History>] = []
    for step in 0..<changes {
        let account = random.next(below: 5000)
        let history = History.change(random.next(below: 200) - 90, accounts[account] ?? .start)
        accounts = accounts.setting(account, to: history.limited(to: 5))
        if step % 20000 == 0 { checkpoints.append(accounts) }
    }
    print(accounts.height, checkpoints.map { $0.folded(0) { $0 + $1.total } }.reduce(0, +))
}

run(Int(CommandLine.arguments[1])!)
