open class ManagedBuffer<Header, Element: ~Copyable> {
  public final var header: Header
  final var _capacity: Int

  init(_neverCalled: Never) { Builtin.unreachable() }

  public final class func create(
    minimumCapacity: Int, makingHeaderWith factory: (ManagedBuffer<Header, Element>) throws -> Header
  ) rethrows -> ManagedBuffer<Header, Element> {
    _precondition(minimumCapacity >= 0, "ManagedBuffer must have non-negative capacity")
    let buffer: ManagedBuffer<Header, Element> =
      Builtin.allocateWithTail(self, (minimumCapacity * MemoryLayout<Element>.stride)._value, Element.self)
    // If the factory throws, the object has no header to destroy, so it must never be released.
    let handle = Unmanaged.passRetained(buffer)
    buffer._capacity = minimumCapacity
    buffer._header.initialize(to: try factory(buffer))
    return handle.takeRetainedValue()
  }

  final var _header: UnsafeMutablePointer<Header> { UnsafeMutablePointer(_rawValue: Builtin.addressOf(&header)) }
  final var _elements: UnsafeMutablePointer<Element> { UnsafeMutablePointer(_rawValue: Builtin.tailPointer(self, Element.self)) }
  public final var capacity: Int { _capacity }

  public final func withUnsafeMutablePointers<R: ~Copyable, Failure: Error>(
    _ body: (UnsafeMutablePointer<Header>, UnsafeMutablePointer<Element>) throws(Failure) -> R
  ) throws(Failure) -> R {
    defer { Builtin.fixLifetime(self) }
    return try body(_header, _elements)
  }

  public final func withUnsafeMutablePointerToHeader<R: ~Copyable, Failure: Error>(_ body: (UnsafeMutablePointer<Header>) throws(Failure) -> R) throws(Failure) -> R {
    defer { Builtin.fixLifetime(self) }
    return try body(_header)
  }

  public final func withUnsafeMutablePointerToElements<R: ~Copyable, Failure: Error>(_ body: (UnsafeMutablePointer<Element>) throws(Failure) -> R) throws(Failure) -> R {
    defer { Builtin.fixLifetime(self) }
    return try body(_elements)
  }
}

/// Gives an instance of a class without stored properties the layout of a `ManagedBuffer`.
public struct ManagedBufferPointer<Header, Element: ~Copyable>: Equatable {
  private var _object: ManagedBuffer<Header, Element>

  public init(unsafeBufferObject buffer: AnyObject) { _object = Builtin.bitcast(buffer) }

  public init(
    bufferClass: AnyClass, minimumCapacity: Int, makingHeaderWith factory: (AnyObject, (AnyObject) -> Int) throws -> Header
  ) rethrows {
    let type: ManagedBuffer<Header, Element>.Type = Builtin.bitcast(bufferClass)
    _object = try type.create(minimumCapacity: minimumCapacity) { try factory($0, { _ in minimumCapacity }) }
  }

  public var buffer: AnyObject { _object }
  public var capacity: Int { _object.capacity }
  public mutating func isUniqueReference() -> Bool { isKnownUniquelyReferenced(&_object) }
  public static func == (lhs: ManagedBufferPointer, rhs: ManagedBufferPointer) -> Bool { lhs._object === rhs._object }

  public var header: Header {
    get { _object.header }
    _modify { yield &_object.header }
  }

  public func withUnsafeMutablePointers<R: ~Copyable, Failure: Error>(
    _ body: (UnsafeMutablePointer<Header>, UnsafeMutablePointer<Element>) throws(Failure) -> R
  ) throws(Failure) -> R {
    try _object.withUnsafeMutablePointers(body)
  }

  public func withUnsafeMutablePointerToHeader<R: ~Copyable, Failure: Error>(_ body: (UnsafeMutablePointer<Header>) throws(Failure) -> R) throws(Failure) -> R {
    try _object.withUnsafeMutablePointerToHeader(body)
  }

  public func withUnsafeMutablePointerToElements<R: ~Copyable, Failure: Error>(_ body: (UnsafeMutablePointer<Element>) throws(Failure) -> R) throws(Failure) -> R {
    try _object.withUnsafeMutablePointerToElements(body)
  }
}
