// flags: -swift-version 6
protocol Shape {}
struct Square: Shape {}
func name<T>(of value: T) -> String { "\(T.self)" }
func name<T>(ofType type: T.Type) -> String { "\(T.self)" }
func same<T>(_ value: T) -> T { value }
struct Box<T> { var value: T }
func boxed<T>(_ value: T) -> Box<T> { Box(value: value) }

func run(shape: any Shape, anything: Any, kind: Any.Type) {
  print(name(of: shape), name(of: anything), name(of: shape as any Shape), name(ofType: kind))
  print(same(shape), same(anything), type(of: boxed(shape)))
}
run(shape: Square(), anything: 1, kind: String.self)
