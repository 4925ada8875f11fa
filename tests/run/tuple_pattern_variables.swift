// The value of a tuple pattern is computed once, however many names it has.
func announce<T>(_ name: String, _ value: T) -> T { print("computing", name); return value }

final class Token {
    let name: String
    init(_ name: String) { self.name = name }
    deinit { print("freeing", name) }
}

enum Limits {
    static let (low, high) = announce("limits", (1, 9))
}
print(Limits.high, Limits.low)

struct Pair {
    var (a, b) = announce("pair", (1, "two"))
    var c = announce("c", 3)
}
print(Pair(), Pair(a: 4, b: "five"))

struct Nested<T> {
    var (x, (y, z)): (Double, ([T], Int?)) = announce("nested", (1, ([], 2)))
    init(_ element: T) { y.append(element) }
}
print(Nested("e"))

class Base {
    let (first, second) = announce("base", (Token("first"), [2]))
}
final class Derived: Base {
    var (third, fourth) = announce("derived", ("3", 4))
    init(fourth: Int) { self.fourth = fourth }
}
func use() {
    let object = Derived(fourth: 40)
    print(object.first.name, object.second, object.third, object.fourth)
    struct Local { var (p, q) = announce("local", (5, 6)) }
    print(Local().q)
}
use()
