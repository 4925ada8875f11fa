// Has each kind of cost. </script><script>document.title = "injected"</script> <img src=x> &amp; <!--
import Synchronization

protocol Shape { func area() -> Int }
struct Wide: Shape { var a = 1, b = 2, c = 3, d = 4; func area() -> Int { a + d } }
struct Padded { var flag: Bool; var number: Int; var other: Bool; var name: String }
final class Node: Sendable { let value: Int; init(_ value: Int) { self.value = value } }

nonisolated(unsafe) var nodes: [Node] = []
nonisolated(unsafe) var shapes: [any Shape] = []
nonisolated(unsafe) var steps: [(Int) -> Int] = [{ $0 + 1 }, { $0 * 2 }]
let total = Mutex(0)

@inline(never) func keep(_ node: Node) {
    nodes.append(node)
}

@inline(never) func peek(_ node: Node) -> Int { node.value }

@inline(never) func fill(_ count: Int) -> Int {
    var sum = 0
    for index in 0..<count {
        keep(Node(index))
        sum += peek(Node(index))
        sum += steps[index % 2](index)
    }
    for _ in 0..<7 {
        shapes.append(Wide())
    }
    return sum
}

@inline(never) func changedCopy(_ numbers: [Int]) -> Int {
    var copy = numbers
    copy[0] = 9
    return copy[0] + numbers[0]
}

@inline(never) func nest<T>(_ value: T, _ depth: Int) -> Int { depth == 0 ? 0 : nest([value], depth - 1) + 1 }

@inline(never) func slowly(_ label: String) async -> Int {
    await Task.yield()
    total.withLock { $0 += 1 }
    return label.count
}

let rounds = Int(CommandLine.arguments.dropFirst().first ?? "1")!
print(fill(rounds), changedCopy([rounds, 2]), nest(1, rounds % 7))
print(await Task.detached { await slowly("label") }.value)
if rounds == 13 { fatalError("unlucky") }
