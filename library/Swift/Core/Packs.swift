extension Builtin {
  /// The value of an integer generic parameter.
  @_builtin static func integerArgument<let value: Int>(_ type: _Integer<value>.Type) -> Int
  /// Makes a pack parameter of the calling function stand for one of its elements, in the code that this dominates.
  @_builtin static func selectPackElement<each T>(_ type: _Pack<repeat each T>.Type, _ position: Int)
  @_builtin static func selectedPackElement<each T>(_ type: _Pack<repeat each T>.Type) -> Int
  /// Where a borrowed value is, until a later `fixLifetime` of it.
  @_builtin static func addressOfBorrowed<T>(_ value: T) -> RawPointer
}

@_extern(c, "apus_pack_count") func _packCount(_ owner: Any.Type) -> Int
@_extern(c, "apus_pack_offset") func _packOffset(_ owner: Any.Type, _ position: Int) -> Int
@_extern(c, "apus_pack_destroy_prefix") func _packDestroyPrefix(_ owner: Any.Type, _ tuple: UnsafeMutableRawPointer, _ count: Int)

/// What the compiler turns `repeat` and `each` into. An instance collects the elements of a tuple one by one, and
/// destroys them if an error is thrown before the last.
final class _Pack<each T> {
  private let tuple: UnsafeMutableRawPointer
  private var count = 0

  init() {
    tuple = UnsafeMutableRawPointer.allocate(
      byteCount: MemoryLayout<(repeat each T)>.size, alignment: MemoryLayout<(repeat each T)>.alignment)
  }

  deinit {
    _packDestroyPrefix(_Pack<repeat each T>.self, tuple, count)
    tuple.deallocate()
  }

  func append<Element>(_ element: __owned Element) {
    Builtin.initialize((tuple + _packOffset(_Pack<repeat each T>.self, count))._rawValue, element)
    count += 1
  }

  func finish() -> (repeat each T) {
    count = 0
    return Builtin.take(tuple._rawValue)
  }

  /// Steps to the next position, and says whether the pack has it.
  static func advance(_ position: inout Int) -> Bool {
    position += 1
    return position < _packCount(_Pack<repeat each T>.self)
  }

  static func element<Element>(of values: (repeat each T), at position: Int) -> Element {
    let offset = _packOffset(_Pack<repeat each T>.self, position)
    let element: Element = Builtin.load(Builtin.advance(Builtin.addressOfBorrowed(values), offset._value))
    Builtin.fixLifetime(values)
    return element
  }
}

/// What the compiler turns an integer generic parameter into, when it is used as a value.
enum _Integer<let n: Int> {
  @_transparent static func value() -> Int { Builtin.integerArgument(_Integer<n>.self) }
}
