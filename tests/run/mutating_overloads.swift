// A mutating method is a candidate only on a base that can be changed.
protocol Named {}
extension Named { func name() -> String { "plain" } }
struct Value: Named { mutating func name() -> String { "mutating" } }
struct Wrapper {
    var inner = Value()
    var computed: Value { inner }
    mutating func pick(_ x: Int) -> String { "mutating" }
    func pick<T>(_ x: T) -> String { "plain" }
    func reading() -> [String] { [pick(1), inner.name()] }
    mutating func writing() -> [String] { [pick(1), inner.name(), computed.name()] }
}
final class Box { var variable = Value(); let constant = Value(); static var shared = Value() }
func update(_ body: (inout Value) -> String) -> String { var value = Value(); return body(&value) }
func parameters(_ a: Value, _ b: inout Value, _ c: consuming Value) { print(a.name(), b.name(), c.name()) }

var variable = Value(), list = [Value()], pair = (first: Value(), 1), maybe: Value? = Value(), wrapper = Wrapper()
let constant = Value(), fixed = [Value()], fixedPair = pair, fixedMaybe = maybe, box = Box()
print(variable.name(), constant.name(), Value().name(), list[0].name(), fixed[0].name())
print(box.variable.name(), box.constant.name(), Box.shared.name(), Box().variable.name())
print(pair.first.name(), pair.0.name(), fixedPair.first.name(), fixedPair.0.name())
print(maybe!.name(), maybe?.name() ?? "", fixedMaybe!.name(), fixedMaybe?.name() ?? "")
print(wrapper.reading(), wrapper.writing(), list.map { $0.name() }, update { $0.name() })
print(list.map { let name = $0.name(); return name }, update { let name = $0.name(); return name })
parameters(constant, &variable, constant)
