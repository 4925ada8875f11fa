// flags: -enable-experimental-feature Lifetimes

struct Owner: ~Copyable {}
struct View: ~Escapable {
  @_lifetime(borrow owner) init(_ owner: borrowing Owner) {}
  func use() {}
}
func end(_ owner: consuming Owner) {}

struct Holder { var view: View } // error: cannot contain the nonescapable
func list(_ views: [View]) {} // error: be escapable
func erase(_ view: View) -> Any { view } // error: must be 'Escapable'
@_lifetime(copy other) func misnamed(_ view: View) {} // error: is not a parameter

func afterEnd() {
  let owner = Owner()
  let view = View(owner)
  end(owner)
  view.use() // error: depends on 'owner'
}
func afterScope(_ outer: borrowing Owner) {
  var view = View(outer)
  view.use()
  do {
    let inner = Owner()
    view = View(inner)
  }
  view.use() // error: depends on 'inner'
}
func afterChange() {
  var numbers = [1]
  let span = numbers.span
  for _ in 0..<2 {
    print(span[0]) // error: depends on 'numbers'
    numbers.append(2)
  }
}
func whileLent() {
  var numbers = [1]
  var span = numbers.mutableSpan
  print(numbers[0])
  span[0] = 2 // error: depends on 'numbers'
}
@_lifetime(borrow owner) func local(_ owner: borrowing Owner) -> View {
  let other = Owner()
  return View(other) // error: cannot leave the function
}
@_lifetime(copy first) func wrongSource(_ first: View, _ second: View) -> View {
  second // error: depends on 'second'
}
@_lifetime(view: copy view) func replace(_ view: inout View) {
  let owner = Owner()
  view = View(owner) // error: cannot leave the function
}

func outer() {
  func inner() { var list = [1]; let view = list.span; list.append(2); print(view.count) } // error: is used after its access
  inner()
}
