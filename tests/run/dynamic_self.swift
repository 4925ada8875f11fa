// `Self` in a class and the contents of an existential keep their exact types through casts, generics and closures.
protocol Named { init(); static var kind: String { get }; func maker() -> () -> Self }
extension Named {
  static var kind: String { "kind \(Self.self)" }
  static func several() -> [Self] { [Self(), Self()] }
  func maker() -> () -> Self { { Self() } }
}
func name<T>(of _: T.Type) -> String { "\(T.self)" }
func kind<T: Named>(of _: T) -> String { T.kind }

class Animal: Named {
  required init() {}
  func cast(_ other: Any) -> Bool { other is Self }
  class func label() -> String { name(of: Self.self) }
  class func litter() -> [Animal] { Self.several() }
  func later() -> () -> String { { [weak self] in "\(Self.self) \(self == nil)" } }
}
final class Dog: Animal {}
struct Stone: Named { var weight = "heavy" }

let dog: Animal = Dog()
print(dog.cast(Dog()), dog.cast(Animal()), Dog.label(), Dog.litter().map { type(of: $0) }, kind(of: Dog()))
let later = Dog().later()
print(later())
for named in [Stone(), Dog()] as [any Named] {
  let make: () -> any Named = named.maker()
  let method = named.maker
  print(type(of: make()), type(of: method()()))
}
