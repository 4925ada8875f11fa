extension Builtin {
  /// `count` values in a row.
  @_builtin struct FixedArray<let count: Int, Element> {}
  /// Uninitialized room for a `T`, until the calling function returns.
  @_builtin static func allocateStack<T>(_ type: T.Type) -> RawPointer
}

/// A fixed number of elements, stored in the value itself.
public struct InlineArray<let count: Int, Element: ~Copyable>: ~Copyable {
  public typealias Index = Int

  var _storage: Builtin.FixedArray<count, Element>

  /// Takes over the elements of a tuple, which are laid out the same way. An array literal becomes this.
  @inline(__always) init<Tuple>(_elements: __owned Tuple) {
    let memory = Builtin.allocateStack(Builtin.FixedArray<count, Element>.self)
    Builtin.initialize(memory, _elements)
    _storage = Builtin.take(memory)
  }

  /// `make` is given each position in turn, and the elements made so far.
  @inline(__always) init<E: Error>(_making make: (Int, UnsafeMutablePointer<Element>) throws(E) -> Element) throws(E) {
    let memory = Builtin.allocateStack(Builtin.FixedArray<count, Element>.self)
    let elements = UnsafeMutablePointer<Element>(_rawValue: memory)
    var made = 0
    defer { if made < Self.count { elements.deinitialize(count: made) } }
    while made < Self.count {
      (elements + made).initialize(to: try make(made, elements))
      made += 1
    }
    _storage = Builtin.take(memory)
  }

  public init<E: Error>(_ body: (Index) throws(E) -> Element) throws(E) {
    try self.init(_making: { (position, _) throws(E) in try body(position) })
  }

  public init<E: Error>(first: consuming Element, next: (borrowing Element) throws(E) -> Element) throws(E) {
    var first: Element? = first
    try self.init(_making: { (position, made) throws(E) in position == 0 ? first.take()! : try next(made[position - 1]) })
  }

  @_transparent public var count: Int { Self.count }
  @_transparent public var isEmpty: Bool { Self.count == 0 }
  @_transparent public var startIndex: Index { 0 }
  @_transparent public var endIndex: Index { Self.count }
  @_transparent public var indices: Range<Index> { Range(uncheckedBounds: (0, Self.count)) }
  @_transparent public borrowing func index(after i: Index) -> Index { i &+ 1 }
  @_transparent public borrowing func index(before i: Index) -> Index { i &- 1 }

  @_transparent var _elements: UnsafePointer<Element> { UnsafePointer(_rawValue: Builtin.addressOfBorrowed(_storage)) }

  @_transparent mutating func _mutableElements() -> UnsafeMutablePointer<Element> {
    UnsafeMutablePointer(_rawValue: Builtin.addressOf(&_storage))
  }

  @_transparent static func _check(_ i: Index) {
    _precondition(UInt(truncatingIfNeeded: i) < UInt(truncatingIfNeeded: Self.count), "Index out of bounds")
  }

  public subscript(_ i: Index) -> Element {
    @_transparent _read {
      Self._check(i)
      yield self[unchecked: i]
    }
    @_transparent _modify {
      Self._check(i)
      yield &self[unchecked: i]
    }
  }

  public subscript(unchecked i: Index) -> Element {
    @_transparent _read {
      yield _elements[i]
      Builtin.fixLifetime(_storage)
    }
    @_transparent _modify { yield &_mutableElements()[i] }
  }

  public mutating func swapAt(_ i: Index, _ j: Index) {
    Self._check(i)
    Self._check(j)
    if i == j { return }
    let elements = _mutableElements()
    let first = (elements + i).move()
    (elements + i).initialize(to: (elements + j).move())
    (elements + j).initialize(to: first)
  }
}

extension InlineArray: Copyable where Element: Copyable {}

extension InlineArray {
  public init(repeating value: Element) { self.init { _ in value } }
}

// Gives a literal its element type. The compiler counts the elements and calls `init(_elements:)` instead.
extension InlineArray: ExpressibleByArrayLiteral {
  public init(arrayLiteral elements: Element...) {
    _precondition(elements.count == Self.count, "Wrong number of elements for an InlineArray")
    self.init { elements[$0] }
  }
}

extension InlineArray {
  /// Views a copy: nothing keeps a borrowed value in one place for as long as a span of it lives.
  public var span: Span<Element> { indices.map { self[unchecked: $0] }.span }

  public var mutableSpan: MutableSpan<Element> {
    @_transparent mutating get { MutableSpan(UnsafeMutableBufferPointer(_start: _mutableElements(), count: Self.count), owner: nil) }
  }

  public init<E: Error>(initializingWith initializer: (inout OutputSpan<Element>) throws(E) -> Void) throws(E) {
    let memory = Builtin.allocateStack(Builtin.FixedArray<count, Element>.self)
    let buffer = UnsafeMutableBufferPointer<Element>(_start: UnsafeMutablePointer(_rawValue: memory), count: Self.count)
    var output = OutputSpan(buffer: buffer, initializedCount: 0)
    try initializer(&output)
    _precondition(output.finalize(for: buffer) == Self.count, "InlineArray initialization underflow")
    _storage = Builtin.take(memory)
  }
}
