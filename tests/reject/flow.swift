struct Handle: ~Copyable { var id = 0 }
func close(_ handle: consuming Handle) {}
func inspect(_ handle: borrowing Handle) {}

func uninitialized(_ flag: Bool) -> Int {
  let fixed: Int
  var later: Int
  if flag { fixed = 1; later = 1 }
  fixed = 2 // error: may only be initialized once
  return later + fixed // error: 'later' is used before it is initialized
}

func falls(_ value: Int?) -> Int {
  guard let value else { print("none") } // error: must not fall through
  if value > 0 { return value }
} // error: missing return

func twice(_ flag: Bool) {
  let handle = Handle() // error: 'handle' is used after it is consumed
  if flag { close(handle) }
  inspect(handle)
}

func borrowed(_ handle: borrowing Handle) { // error: cannot be consumed
  close(handle)
}

func emptied(_ handle: inout Handle) { // error: must be given a new value
  close(handle)
}

func moved() {
  let words = ["a"] // error: 'words' is used after it is consumed
  let taken = consume words
  print(taken, words)
}

func escapes(_ count: inout Int) -> () -> Int {
  { count } // error: cannot capture 'inout' parameter 'count'
}

func overlaps() {
  var pair = (first: 1, second: 2)
  swap(&pair.first, &pair.second)
  swap(&pair.first, &pair.first) // error: overlapping accesses to 'pair'
}

struct Point {
  var x: Int, y: Int
  init(x: Int) {
    self.x = x
  } // error: without initializing 'self.y'
  init(y: Int) {
    self.y = y
    print(self) // error: 'self' is used before 'self.x' is initialized
    x = 0
  }
}

class Shape { init(sides: Int) {} }
class Square: Shape {
  let side: Int
  init(side: Int) {
    super.init(sides: 4) // error: 'self.side' is not initialized
    self.side = side
  }
  init(twice side: Int) {
    self.side = side
    super.init(sides: 4)
    super.init(sides: 4) // error: more than once
  }
}

func throughLocalFunction() {
  var total = 0, other = 0
  func add(to sum: inout Int) { sum += total }
  add(to: &other)
  add(to: &total) // error: overlapping accesses to 'total'
}

func borrowAndClose(_ first: borrowing Handle, _ second: consuming Handle) {}
func both() {
  let handle = Handle() // error: 'handle' is used after it is consumed
  borrowAndClose(handle, handle)
}
