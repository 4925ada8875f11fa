// An array literal that is copied and dropped at once must stay alive until its elements are stored.
final class Node { var size = 1 }
func same<T>(_ value: T) -> T { value }
@inline(never) func sizes(_ a: Node, _ b: Node) -> Int {
    var unused = same([a, b])
    unused = same([b])
    let kept = same(unused)
    return a.size + kept.count
}
print(sizes(Node(), Node()))
