public struct Data: RandomAccessCollection, MutableDataProtocol, ContiguousBytes, Hashable, Sendable {
  public typealias Element = UInt8
  public typealias Index = Int
  public typealias Indices = Range<Int>
  public typealias SubSequence = Data

  public struct Iterator: IteratorProtocol, Sendable {
    var base: IndexingIterator<ArraySlice<UInt8>>

    public mutating func next() -> UInt8? { base.next() }
  }

  public enum Deallocator {
    case none, free, unmap
    case custom((UnsafeMutableRawPointer, Int) -> Void)
  }

  public struct SearchOptions: OptionSet, Sendable {
    public let rawValue: UInt

    public init(rawValue: UInt) { self.rawValue = rawValue }
    public static let backwards = SearchOptions(rawValue: 1)
    public static let anchored = SearchOptions(rawValue: 2)
  }

  var storage: ArraySlice<UInt8>

  init(storage: ArraySlice<UInt8>) { self.storage = storage }
  public init() { storage = ArraySlice() }
  public init(count: Int) { self.init(repeating: 0, count: count) }
  public init(repeating byte: UInt8, count: Int) { storage = ArraySlice(repeating: byte, count: count) }
  public init<S: Sequence>(_ elements: S) where S.Element == UInt8 { storage = ArraySlice(elements) }
  public init<S: Sequence>(bytes elements: S) where S.Element == UInt8 { self.init(elements) }
  public init(bytes: UnsafeRawPointer, count: Int) { self.init(UnsafeRawBufferPointer(start: bytes, count: count)) }
  public init<T>(buffer: UnsafeBufferPointer<T>) { self.init(UnsafeRawBufferPointer(buffer)) }
  public init<T>(buffer: UnsafeMutableBufferPointer<T>) { self.init(UnsafeRawBufferPointer(buffer)) }

  public init(capacity: Int) {
    self.init()
    reserveCapacity(capacity)
  }

  /// Copies after all, and so gives the memory back at once.
  public init(bytesNoCopy bytes: UnsafeMutableRawPointer, count: Int, deallocator: Deallocator) {
    self.init(bytes: bytes, count: count)
    switch deallocator {
    case .none: break
    case .free: Glibc.free(bytes)
    case .unmap: munmap(bytes, count)
    case .custom(let release): release(bytes, count)
    }
  }

  public var startIndex: Int { storage.startIndex }
  public var endIndex: Int { storage.endIndex }
  public var regions: CollectionOfOne<Data> { CollectionOfOne(self) }
  public var span: Span<UInt8> { storage.span }
  public var bytes: RawSpan { storage.span.bytes }
  public var mutableSpan: MutableSpan<UInt8> { mutating get { storage.mutableSpan } }

  public var mutableBytes: MutableRawSpan {
    mutating get {
      var span = storage.mutableSpan
      return span.mutableBytes
    }
  }

  public var count: Int {
    get { storage.count }
    set {
      let growth = newValue - storage.count
      if growth < 0 { storage.removeLast(-growth) } else { storage.append(contentsOf: repeatElement(0, count: growth)) }
    }
  }

  public subscript(position: Int) -> UInt8 {
    get { storage[position] }
    set { storage[position] = newValue }
  }

  public subscript(bounds: Range<Int>) -> Data {
    get { Data(storage: storage[bounds]) }
    set { storage[bounds] = newValue.storage }
  }

  public subscript<R: RangeExpression>(bounds: R) -> Data where R.Bound: FixedWidthInteger {
    get { self[resolve(bounds)] }
    set { self[resolve(bounds)] = newValue }
  }

  private func resolve<R: RangeExpression>(_ bounds: R) -> Range<Int> where R.Bound: FixedWidthInteger {
    let range = bounds.relative(to: IntegerPositions(startIndex: R.Bound(startIndex), endIndex: R.Bound(clamping: endIndex)))
    return Int(range.lowerBound)..<Int(range.upperBound)
  }

  public func index(after i: Int) -> Int { i + 1 }
  public func index(before i: Int) -> Int { i - 1 }
  public func makeIterator() -> Iterator { Iterator(base: storage.makeIterator()) }
  public func _copyToArray() -> [UInt8] { Array(storage) }
  public func subdata(in range: Range<Int>) -> Data { Data(storage[range]) }
  public func advanced(by amount: Int) -> Data { subdata(in: startIndex + amount..<endIndex) }

  public func withUnsafeBytes<R>(_ body: (UnsafeRawBufferPointer) throws -> R) rethrows -> R { try storage.withUnsafeBytes(body) }

  public mutating func withUnsafeMutableBytes<R>(_ body: (UnsafeMutableRawBufferPointer) throws -> R) rethrows -> R {
    try storage.withUnsafeMutableBytes(body)
  }

  @_disfavoredOverload public func withUnsafeBytes<R, T>(_ body: (UnsafePointer<T>) throws -> R) rethrows -> R {
    try storage.withUnsafeBytes { try body($0.baseAddress!.assumingMemoryBound(to: T.self)) }
  }

  @_disfavoredOverload public mutating func withUnsafeMutableBytes<R, T>(_ body: (UnsafeMutablePointer<T>) throws -> R) rethrows -> R {
    try storage.withUnsafeMutableBytes { try body($0.baseAddress!.assumingMemoryBound(to: T.self)) }
  }

  public func withContiguousStorageIfAvailable<R>(_ body: (UnsafeBufferPointer<UInt8>) throws -> R) rethrows -> R? {
    try storage.withContiguousStorageIfAvailable(body)
  }

  public func copyBytes(to pointer: UnsafeMutablePointer<UInt8>, count: Int) {
    copyBytes(to: pointer, from: startIndex..<startIndex + Swift.min(count, self.count))
  }

  public func copyBytes(to pointer: UnsafeMutablePointer<UInt8>, from range: Range<Int>) {
    UnsafeMutableRawBufferPointer(start: pointer, count: range.count).copyBytes(from: storage[range])
  }

  @discardableResult public func copyBytes<T>(to buffer: UnsafeMutableBufferPointer<T>, from range: Range<Int>? = nil) -> Int {
    storage.copyBytes(to: UnsafeMutableRawBufferPointer(buffer), from: range ?? indices)
  }

  public mutating func reserveCapacity(_ minimumCapacity: Int) { storage.reserveCapacity(minimumCapacity) }
  public mutating func append(_ byte: UInt8) { storage.append(byte) }
  public mutating func append(_ other: Data) { storage.append(contentsOf: other.storage) }
  public mutating func append(_ bytes: UnsafePointer<UInt8>, count: Int) { append(UnsafeBufferPointer(start: bytes, count: count)) }
  public mutating func append<T>(_ buffer: UnsafeBufferPointer<T>) { storage.append(contentsOf: UnsafeRawBufferPointer(buffer)) }
  public mutating func append(contentsOf bytes: [UInt8]) { storage.append(contentsOf: bytes) }
  public mutating func append<S: Sequence>(contentsOf elements: S) where S.Element == UInt8 { storage.append(contentsOf: elements) }

  public mutating func replaceSubrange<C: Collection>(_ subrange: Range<Int>, with newElements: C) where C.Element == UInt8 {
    storage.replaceSubrange(subrange, with: newElements)
  }

  public mutating func replaceSubrange<T>(_ subrange: Range<Int>, with buffer: UnsafeBufferPointer<T>) {
    storage.replaceSubrange(subrange, with: UnsafeRawBufferPointer(buffer))
  }

  public mutating func replaceSubrange(_ subrange: Range<Int>, with bytes: UnsafeRawPointer, count: Int) {
    storage.replaceSubrange(subrange, with: UnsafeRawBufferPointer(start: bytes, count: count))
  }

  public mutating func resetBytes(in range: Range<Int>) {
    storage.replaceSubrange(range.lowerBound..<Swift.min(range.upperBound, endIndex), with: repeatElement(0, count: range.count))
  }

  public func range(of pattern: Data, options: SearchOptions = [], in range: Range<Int>? = nil) -> Range<Int>? {
    var bounds = range ?? indices
    let isBackwards = options.contains(.backwards)
    if options.contains(.anchored) { bounds = isBackwards ? bounds.suffix(pattern.count) : bounds.prefix(pattern.count) }
    return isBackwards ? lastRange(of: pattern, in: bounds) : firstRange(of: pattern, in: bounds)
  }

  public static func == (lhs: Data, rhs: Data) -> Bool {
    lhs.count == rhs.count && lhs.storage.withUnsafeBytes { a in rhs.storage.withUnsafeBytes { memcmp(a.baseAddress!, $0.baseAddress!, a.count) == 0 } }
  }

  public func hash(into hasher: inout Hasher) {
    hasher.combine(count)
    storage.withUnsafeBytes { hasher.combine(bytes: $0) }
  }
}

/// Gives a range expression of any integer type something to be relative to.
private struct IntegerPositions<Index: FixedWidthInteger>: Collection {
  let startIndex: Index
  let endIndex: Index

  subscript(position: Index) -> Index { position }
  func index(after i: Index) -> Index { i + 1 }
}

extension Data: CustomStringConvertible, CustomDebugStringConvertible, CustomReflectable {
  public var description: String { "\(count) bytes" }
  public var debugDescription: String { description }
  public var customMirror: Mirror { Mirror(self, children: ["count": count, "bytes": Array(storage)], displayStyle: .struct) }
}

extension Data: Codable {
  public init(from decoder: any Decoder) throws { self.init(try [UInt8](from: decoder)) }
  public func encode(to encoder: any Encoder) throws { try Array(storage).encode(to: encoder) }
}
