final class Node { var value = 0 }
struct Handle: ~Copyable { var node = Node() }
struct List {
  var head = Node()
  borrowing func same() -> List { self } // error: is borrowed and cannot be consumed
}
func later(_ node: borrowing Node) -> () -> Int { { node.value } } // error: cannot capture the borrowed
func rebind(_ handle: borrowing Handle) { // error: cannot be consumed
  let other = handle
  print(other.node)
}
func view(_ span: Span<Int>) -> () -> Int { { span.count } } // error: not escapable
func both(_ first: inout Handle, _ second: borrowing Handle) {}
func overlap() {
  var handle = Handle()
  both(&handle, handle) // error: overlapping accesses
}
func close(_ handle: consuming Handle) {}
func closer() -> () -> Void {
  let handle = Handle()
  return {
    close(handle) // error: is captured and cannot be consumed
  }
}
