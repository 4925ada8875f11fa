// Default descriptions, mirrors and casts, which all work from the runtime's view of a type.
protocol Named { var name: String { get } }
class Animal: Named { var name = "animal"; weak var friend: Animal? }
final class Dog<Toy>: Animal { let toy: Toy; init(toy: Toy) { self.toy = toy } }
struct Pair<A, B> { var first: A, second: B }
extension Pair: Named where A: Named { var name: String { "pair of \(first.name)" } }
indirect enum Tree { case leaf, node(Tree, value: Int), label(String) }
enum Packed { case left(Animal), right([Int]), flag(Bool), nothing }
struct Nest<T> { var next: [Nest<[T]>] = [] }
enum Failure: Error { case code(Int) }

let values: [Any] = [
    Pair(first: "a", second: [1.5]), Tree.node(.label("x"), value: 2), Packed.right([3]), Packed.flag(true), Packed.nothing,
    (1, label: "s", ()), Int??.some(nil) as Any, ["k": Tree.leaf], Set([1]), Dog(toy: 1), Nest<Int>(next: [Nest()]),
    Failure.code(4) as any Error, [Int].self, (any Named).self, ((Int, inout String) throws -> Void).self, "q\"\n" as Substring,
]
for value in values { print(value, "|", String(reflecting: value), "|", type(of: value)) }

let dog = Dog(toy: Pair(first: 1, second: "ball"))
dog.friend = dog
let mirror = Mirror(reflecting: dog as Animal)
print(mirror.subjectType, mirror.children.map { $0.label! }, mirror.superclassMirror!.children.map { $0.label! })
print(mirror.descendant("toy", 1) as Any)
dump(dog)
dump([Tree.label("a"): 1].count)

func cast<T>(_ value: Any, to _: T.Type) -> String { (value as? T).map { "\($0)" } ?? "fails" }
print(cast(1, to: Int??.self), cast(Int?.none as Any, to: String?.self), cast(Int?.some(2) as Any, to: Int.self), cast(1, to: Double.self))
print(cast([1, nil] as [Any?], to: [Int?].self), cast([1, "a"] as [Any], to: [Int].self), cast(["a": 1], to: [AnyHashable: Any].self))
print(cast((1, dog), to: (x: Any, y: Animal).self), cast(AnyHashable("s"), to: String.self), cast(Failure.code(1), to: (any Error).self))
print((Pair(first: dog, second: 1) as Any as? any Named)?.name as Any, Pair(first: 1, second: 1) as Any is any Named)
print(cast(Dog<Int>.self, to: Animal.Type.self), cast(Int.self, to: (any Named.Type).self), AnyHashable(1) == AnyHashable(1.0))
print("banana".ranges(of: "an").count, "a::b".split(separator: "::"), [1, 2, 1, 2].replacing([2, 1], with: [0]), "abc".replacing("", with: "-"))

extension Tree: Hashable {}
