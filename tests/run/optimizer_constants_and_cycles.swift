// Constant key paths and properties, unrolled packs, and functions that call each other.

struct Point { var x = 1, name = "a name that is too long to be small", items = [1, 2] }
final class Owner { var point = Point() }

@inline(never) func column<Root, Value>(_ roots: [Root], _ path: KeyPath<Root, Value>) -> [Value] { roots.map { $0[keyPath: path] } }
@inline(never) func grow<Root>(_ root: inout Root, _ path: WritableKeyPath<Root, [Int]>) { root[keyPath: path].append(3) }
@inline(never) func keep(_ path: AnyKeyPath) -> AnyKeyPath { path }
do {
    var (point, owner) = (Point(), Owner())
    grow(&point, \.items)
    grow(&owner, \.point.items)
    let index = point.x
    print(column([point], \.name), column([point], \.items.count), column([owner], \.point.items), column([point], \.items[index]))
    print(keep(\Point.x) == \Point.x, keep(\Point.x) == \Point.name, Set([keep(\Point.x), \Point.x]).count, MemoryLayout<Point>.offset(of: \.name)!)
}

class Greeter { func greet() -> String { "base" } }
final class Loud: Greeter { override func greet() -> String { "loud" } }
func makeGreeter() -> Greeter { Loud() }
class Settings<T> {
    let width = 64, origin = (x: 1.5, y: -2), title = "a title that is too long to be small"
    let twice: (Int) -> Int = { $0 * 2 }
    let size = MemoryLayout<T>.size
    let loud: Greeter = Loud(), made = makeGreeter()
    let given: Int
    init(_ given: Int) { self.given = given }
}
@inline(never) func show<T>(_ s: Settings<T>) { print(s.width, s.origin.y, s.title, s.twice(s.given), s.size, s.loud.greet(), s.made.greet()) }
show(Settings<Int8>(1))
show(Settings<Int>(2))

nonisolated(unsafe) var alive = 0
final class Token {
    var next: Token?
    init() { alive += 1 }
    deinit { alive -= 1 }
}
struct Refusal: Error {}
func checked<T>(_ value: T) throws -> [T] {
    if value is Bool { throw Refusal() }
    return [value]
}
func wrap<each T>(_ values: repeat each T) throws -> (repeat [each T]) { (repeat try checked(each values)) }
func pairs<each A, each B>(_ a: repeat each A, and b: repeat each B) -> [String] {
    var found: [String] = []
    for first in repeat each a {
        for second in repeat each b {
            if second is Double { break }
            if first is Bool { return found }
            found.append("\(first)\(second)")
        }
    }
    return found
}
func deferred<each T>(_ values: repeat each T) -> [() -> String] {
    var all: [() -> String] = []
    for value in repeat each values { all.append { "\(value)" } }
    return all
}
struct Row<each T: Equatable> {
    let cells: (repeat each T)
    func matches(_ other: repeat each T) -> Bool {
        for isEqual in repeat each cells == each other { if !isEqual { return false } }
        return true
    }
}
do {
    print(try wrap(1, "two", (3, 4.5)), try wrap((1, 2)), try wrap())
    print((try? wrap(Token(), Token(), true, Token())) == nil, alive)
    print(pairs(1, "a", true, 2, and: "x", 7, 1.5, "y"), deferred(1, "b").map { $0() })
    print(Row(cells: (1, "a")).matches(1, "a"), Row(cells: (1, "a")).matches(1, "b"))
}

nonisolated(unsafe) var stash: Token?
@inline(never) func ping(_ token: Token, _ depth: Int) -> Token { depth == 0 ? token : pong(Token(), token, depth - 1) }
@inline(never) func pong(_ local: Token, _ outer: Token, _ depth: Int) -> Token {
    if depth == 1 { outer.next = local }
    return ping(local, depth)
}
@inline(never) func down(_ token: Token, _ depth: Int) { if depth > 0 { up(Token(), depth - 1) } else { stash = token } }
@inline(never) func up(_ token: Token, _ depth: Int) { down(token, depth) }
final class List { var items = [1, 2, 3] }
@inline(never) func walk(_ list: List, _ depth: Int) -> Int { list.items.reduce(0) { $0 + $1 + visit(list, depth) } }
@inline(never) func visit(_ list: List, _ depth: Int) -> Int {
    guard depth > 0 else { list.items = [list.items.count, 5]; return 0 }
    return walk(list, depth - 1)
}
do {
    let last = ping(Token(), 4)
    down(Token(), 3)
    withExtendedLifetime(last) { print(alive, last.next == nil, stash?.next == nil, walk(List(), 2)) }
}
