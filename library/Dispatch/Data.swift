@_extern(c, "free") internal func _free(_ memory: UnsafeRawPointer?)
@_extern(c, "munmap") internal func _unmap(_ memory: UnsafeRawPointer?, _ count: Int) -> Int32

/// Bytes, always in one region of their own.
public struct DispatchData: RandomAccessCollection, Sendable {
  public typealias Element = UInt8
  public typealias Index = Int
  public typealias Indices = DefaultIndices<DispatchData>
  public typealias Iterator = DispatchDataIterator
  public typealias SubSequence = Slice<DispatchData>

  public enum Deallocator {
    case free
    case unmap
    case custom(DispatchQueue?, () -> Void)
  }

  internal var _bytes: [UInt8]

  internal init(_bytes bytes: [UInt8]) { _bytes = bytes }
  public init(bytes buffer: UnsafeRawBufferPointer) { _bytes = [UInt8](buffer) }
  public static var empty: DispatchData { DispatchData(_bytes: []) }

  /// Copies after all, and so gives the memory back at once.
  public init(bytesNoCopy bytes: UnsafeRawBufferPointer, deallocator: Deallocator = .free) {
    self.init(bytes: bytes)
    switch deallocator {
    case .free: _free(bytes.baseAddress)
    case .unmap: _ = _unmap(bytes.baseAddress, bytes.count)
    case .custom(let queue, let release): (queue ?? DispatchQueue.global()).async(execute: release)
    }
  }

  public var startIndex: Int { 0 }
  public var endIndex: Int { _bytes.count }
  public func index(after index: Int) -> Int { index + 1 }
  public func index(before index: Int) -> Int { index - 1 }
  public func index(_ index: Int, offsetBy distance: Int) -> Int { index + distance }
  public func distance(from start: Int, to end: Int) -> Int { end - start }
  public subscript(index: Int) -> UInt8 { _bytes[index] }
  public func makeIterator() -> DispatchDataIterator { DispatchDataIterator(_rest: _bytes[...]) }
  public func subdata(in range: Range<Int>) -> DispatchData { DispatchData(_bytes: [UInt8](_bytes[range])) }
  public func region(location: Int) -> (data: DispatchData, offset: Int) { (data: self, offset: 0) }

  public mutating func append(_ other: DispatchData) { _bytes.append(contentsOf: other._bytes) }
  public mutating func append(_ bytes: UnsafeRawBufferPointer) { _bytes.append(contentsOf: bytes) }
  public mutating func append<SourceType>(_ buffer: UnsafeBufferPointer<SourceType>) { append(UnsafeRawBufferPointer(buffer)) }

  public func copyBytes(to pointer: UnsafeMutableRawBufferPointer, count: Int) { copyBytes(to: pointer, from: 0..<count) }
  public func copyBytes(to pointer: UnsafeMutableRawBufferPointer, from range: Range<Int>) { pointer.copyBytes(from: _bytes[range]) }

  public func copyBytes<DestinationType>(to buffer: UnsafeMutableBufferPointer<DestinationType>, from range: Range<Int>? = nil) -> Int {
    let raw = UnsafeMutableRawBufferPointer(buffer)
    let copied: Range<Int> = (range ?? 0..<count).prefix(raw.count)
    copyBytes(to: raw, from: copied)
    return copied.count
  }

  public func enumerateBytes(_ block: (UnsafeBufferPointer<UInt8>, Int, inout Bool) -> Void) {
    var stop = false
    if !isEmpty { _bytes.withUnsafeBufferPointer { (bytes: UnsafeBufferPointer<UInt8>) -> Void in block(bytes, 0, &stop) } }
  }

  public func withUnsafeBytes<Result, ContentType>(body: (UnsafePointer<ContentType>) throws -> Result) rethrows -> Result {
    try _bytes.withUnsafeBytes { (bytes: UnsafeRawBufferPointer) throws -> Result in
      try body(bytes.baseAddress!.assumingMemoryBound(to: ContentType.self))
    }
  }
}

public struct DispatchDataIterator: IteratorProtocol, Sequence {
  public typealias Element = UInt8
  internal var _rest: ArraySlice<UInt8>

  public mutating func next() -> UInt8? { _rest.popFirst() }
}
