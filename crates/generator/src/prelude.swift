nonisolated(unsafe) var live = 0
nonisolated(unsafe) var fuel = 0
nonisolated(unsafe) var trace = 0

func note(_ value: Int) { trace = trace &* 31 &+ value }
func pick(_ value: Int, _ count: Int) -> Int { Int(value.magnitude % UInt(count)) }
func same<T>(_ value: T) -> T { value }
@inline(never) func either<T>(_ test: Int, _ a: T, _ b: T) -> T { test & 1 == 0 ? a : b }
@inline(never) func calling<T>(_ body: () throws -> T) rethrows -> T { try body() }

func first<Root, Value>(_ roots: [Root], _ path: KeyPath<Root, Value>) -> Value { roots[0][keyPath: path] }
@inline(never) func read<Root, Value>(_ root: Root, _ path: KeyPath<Root, Value>) -> Value { calling { root[keyPath: path] } }
@inline(never) func bump<Root>(_ root: inout Root, _ path: WritableKeyPath<Root, [Int]>) { root[keyPath: path][0] &+= 1 }
@inline(never) func filled(_ value: Int) -> [Int] { [Int](repeating: value, count: 1 + pick(value, 4)) }
@inline(never) func published(_ value: Int) -> [Int] {
    let made = [Int](repeating: value, count: 2)
    Shared.items = made
    return made
}
func total<each S: Shape>(_ shapes: repeat each S) -> Int {
    var sum = 0
    for shape in repeat each shapes { sum = sum &* 3 &+ shape.size }
    return sum
}
func doubled<each T>(_ values: repeat each T) -> (repeat [each T]) { (repeat [each values, each values]) }

// The library's larger algorithms stay out of line, which keeps a program quick to compile.
@inline(never) func sort(_ items: inout [Int]) { items.sort { $0 > $1 } }
@inline(never) func joined(_ a: [Int], _ b: [Int]) -> [Int] { Array((a + b).suffix(6)) }
@inline(never) func joined(_ a: String, _ b: String) -> String { String((a + b).suffix(20)) }

struct Fault: Error { let code: Int, culprit: Node }

protocol Shape {
    var size: Int { get set }
    func weigh(_ node: Node) -> Int
}

/// A node refers only to nodes of lower rank, so there are no cycles.
class Node: Shape {
    let rank: Int
    let scale = 3, label = "a constant label that is long"
    let anchor: any Shape = Dot(size: 2)
    var size: Int
    var items: [Int]
    var name = "a node whose name is long"
    var record: Record
    private(set) var next: Node?
    init(_ size: Int, _ items: [Int]) {
        (rank, self.size, self.items) = (pick(size, 16), size, items)
        record = Record(size: size, name: "short", items: items, node: nil)
        #if DEINIT
        live += 1
        #endif
    }
    #if DEINIT
    deinit { live -= 1 }
    #endif
    var snapshot: [Int] { _read { yield items } }
    func link(_ other: Node?) { if (other?.rank ?? -1) < rank { next = other } }
    func weigh(_ node: Node) -> Int { size &+ node.items[0] }
}

final class Leaf: Node {
    override func weigh(_ node: Node) -> Int {
        node.items = [size, node.size]
        return items.count
    }
}

struct Record: Shape {
    var size: Int, name: String, items: [Int], node: Node?
    func weigh(_ other: Node) -> Int {
        other.link(node)
        return size &+ items.count
    }
}

struct Dot: Shape {
    var size: Int
    func weigh(_ node: Node) -> Int { size ^ node.size }
}

enum Tree {
    case empty, items([Int]), held(Node, String)
    indirect case pair(Tree, Int)
}

extension Tree {
    func adding(_ amount: Int) -> Tree {
        guard case let .pair(rest, size) = self else { return self }
        return .pair(rest.adding(amount), size &+ amount)
    }
}

final class Cell<Value> {
    var value: Value
    init(_ value: Value) { self.value = value }
}

enum Shared {
    nonisolated(unsafe) static var items = [1, 2, 3]
    nonisolated(unsafe) static var node: Node? = nil
    nonisolated(unsafe) static var name = "a shared name that is long"
}

func digest(_ value: Int) -> Int { value }
@inline(never) func digest(_ value: String) -> Int { value.utf8.reduce(0) { $0 &* 7 &+ Int($1) } }
@inline(never) func digest(_ value: [Int]) -> Int { value.reduce(1) { $0 &* 5 &+ $1 } }
@inline(never) func digest(_ value: [[Int]]) -> Int { value.reduce(2) { $0 &* 3 &+ digest($1) } }
@inline(never) func digest(_ value: Node) -> Int { value.size &+ digest(value.items) &+ digest(value.name) &+ (value.next.map { digest($0) } ?? 0) }
@inline(never) func digest(_ value: Node?) -> Int { value.map { digest($0) } ?? 9 }
@inline(never) func digest(_ value: [Node]) -> Int { value.reduce(3) { $0 &* 3 &+ digest($1) } }
@inline(never) func digest(_ value: Record) -> Int { value.size &+ digest(value.name) &+ digest(value.items) &+ digest(value.node) }
@inline(never) func digest(_ value: any Shape) -> Int { value.size }
@inline(never) func digest(_ value: (Int) -> Int) -> Int { value(1) }
@inline(never) func digest(_ value: [Int: [Int]]) -> Int { value.reduce(4) { $0 &+ $1.key &* digest($1.value) } }
@inline(never) func digest(_ value: Tree) -> Int {
    switch value {
    case .empty: 0
    case .items(let items): digest(items)
    case let .held(node, name): digest(node) &+ digest(name)
    case let .pair(tree, size): digest(tree) &* 3 &+ size
    }
}
