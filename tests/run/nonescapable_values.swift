// flags: -enable-experimental-feature Lifetimes

struct Storage: ~Copyable {
  let start = UnsafeMutablePointer<Int>.allocate(capacity: 1)
  init(_ value: Int) { start.initialize(to: value) }
  deinit {
    start.pointee = -1
    start.deallocate()
  }
  var view: View { @_lifetime(borrow self) get { View(self) } }
}
struct View: ~Escapable {
  let start: UnsafeMutablePointer<Int>
  @_lifetime(borrow storage) init(_ storage: borrowing Storage) { start = storage.start }
  @_lifetime(copy self) func same() -> View { self }
  var value: Int { start.pointee }
}
@_lifetime(copy first, copy second)
func larger(_ first: View, _ second: View) -> View { first.value > second.value ? first : second }
@_lifetime(copy value) func pass<T: ~Escapable>(_ value: T) -> T { value }

func main() {
  let one = Storage(1), two = Storage(2)
  print(larger(one.view.same(), pass(two.view)).value)
  let temporary = Storage(3).view
  print(temporary.value)
  var numbers = [1, 2, 3]
  do {
    var span = numbers.mutableSpan
    span[0] = 9
  }
  let span: Span<Int>? = numbers.span
  print(span?.count ?? 0, numbers)
}
main()
