// Which overload wins.
protocol P {}
protocol Q: P {}
struct S: Q {}
class Base {}
class Derived: Base {}
func f(_: Int) -> String { "Int" }
func f(_: Double) -> String { "Double" }
func f(_: Int?) -> String { "Int?" }
func f(_: Any) -> String { "Any" }
func f(_: Base) -> String { "Base" }
func f(_: Derived) -> String { "Derived" }
func f(_: [Int]) -> String { "[Int]" }
func f(_: Set<Int>) -> String { "Set" }
print(f(1), f(1.5), f(nil), f("a"), f(Derived()), f(Derived() as Base), f([1]), f(["a"]), f(UInt8(1)), f(1 + 2), f(1 / 2.0))
func g<T>(_: T) -> String { "T" }
func g<T: P>(_: T) -> String { "P" }
func g<T: Q>(_: T) -> String { "Q" }
func g<T>(_: [T]) -> String { "[T]" }
func g<T>(_: T?) -> String { "T?" }
func g(_: Double) -> String { "Double" }
print(g(S()), g([S()]), g(Optional(S())), g(1), g(1.0), g("a"))
func h(_: Int) -> String { "one" }
func h(_: Int, _: Int = 0) -> String { "default" }
func h(_: Int...) -> String { "variadic" }
print(h(1), h(1, 2, 3), h())
func run(_: () -> Int) -> String { "Int" }
func run(_: () -> Void) -> String { "Void" }
func run(_: (Int) -> Int) -> String { "unary" }
func run(_: () throws -> Int) -> String { "throws" }
print(run { 1 }, run {}, run { $0 }, run { try { () throws in 1 }() })
func make() -> Int { 1 }
func make() -> String { "s" }
print(make() + 1, make() + "!", make().count, [make(), 2])
extension P { var name: String { "P" } }
extension Q { var name: String { "Q" } }
extension Array { var kind: String { "any" } }
extension Array where Element: P { var kind: String { "P" } }
extension Sequence { var kind: String { "sequence" } }
func generic<T: P>(_ value: T) -> String { value.name }
print(S().name, generic(S()), (S() as any P).name, [1].kind, [S()].kind, (1...2).kind)
@_disfavoredOverload func k(_: Int) -> String { "disfavored" }
func k(_: Double) -> String { "Double" }
print(k(1), k(Int(1)))
struct Vector { var x: Double }
func * (a: Double, b: Vector) -> Vector { Vector(x: a * b.x) }
func * (a: Vector, b: Vector) -> Double { a.x * b.x }
let v = Vector(x: 2)
print(2 * 3 * v, 2 * v * v * 2, 1 / 2 * v)
func trail(first: (() -> Int)? = nil, second: () -> Int, third: () -> Int = { 0 }) -> [Int?] { [first?(), second(), third()] }
print(trail { 1 }, trail { 1 } second: { 2 }, trail(first: nil) { 2 } third: { 3 })
func text<T: BinaryFloatingPoint>(_ value: T) -> String { "float \(value)" }
func text<T>(_ value: T) -> String { "any \(value)" }
print(text(1), text(1.5), "\(1) \(v.x > 0 ? 500 : 200)")

func gather(_ a: Int, _ b: Int, _ c: Int) -> String { "three" }
func gather(_ a: Int, _ b: Int) -> String { "two" }
func gather(_ values: Int...) -> String { "any number" }
func tagged(_ tag: String, _ a: Int, _ b: Int) -> String { "fixed" }
func tagged(_ tag: String, _ values: Int...) -> String { "open" }
print(gather(), gather(1), gather(1, 2), gather(1, 2, 3), gather(1, 2, 3, 4), tagged("", 1), tagged("", 1, 2))
func third<T: BinaryFloatingPoint>(_ value: T) -> String { "float \(value)" }
func third<T: Collection>(_ value: T) -> String { "collection \(value)" }
func third<T>(_ value: T) -> String { "any \(value)" }
print(third(1), third(1.5))

func spelledOut(width: Int) -> String { "width" }
func spelledOut(height: Int) -> String { "height" }
print(spelledOut(height:)(1), [3, 1].sorted(by:)(<), String.init(repeating:count:)("a", 2), [1].map(_:) { $0 + 1 })
