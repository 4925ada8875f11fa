struct Handle: ~Copyable {
  var number: Int
  deinit { print("closed", number) }
}
protocol HasHandle: ~Copyable {
  var handle: Handle { get set }
  subscript(offset: Int) -> Handle { get }
}
struct Stored: ~Copyable, HasHandle {
  var handle = Handle(number: 1)
  subscript(offset: Int) -> Handle { Handle(number: handle.number + offset) }
}
func show(_ handle: borrowing Handle) { print("handle", handle.number) }
func use(_ owner: inout some HasHandle & ~Copyable) {
  show(owner.handle)
  owner.handle.number += 1
  show(owner[10])
  owner.handle = Handle(number: 3)
}
class Base { var handle = Handle(number: 4) }
class Derived: Base {
  var other = Handle(number: 5)
  override var handle: Handle {
    _read { yield other }
    _modify { yield &other }
  }
}
protocol Renamed { associatedtype Item; func first() -> Item }
struct Aliased: Renamed, ~BitwiseCopyable {
  @_implements(Renamed, Item) typealias Thing = Int
  @_implements(Renamed, first()) func head() -> Int { 8 }
}
final class Watcher { weak let target: Base?; init(_ target: Base) { self.target = target } }

func main() {
  var stored = Stored()
  use(&stored)
  for base in [Base(), Derived()] {
    base.handle.number *= 10
    show(base.handle)
  }
  print((Aliased() as any Renamed).first())
  let watcher = Watcher(Base())
  print(watcher.target == nil)
}
main()
