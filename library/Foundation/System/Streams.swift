/// Bytes in memory or in a file, read or written without a run loop.
open class Stream: NSObject {
  public enum Status: UInt, Sendable { case notOpen, opening, open, reading, writing, atEnd, closed, error }

  public struct PropertyKey: RawRepresentable, Hashable, Sendable {
    public let rawValue: String

    public init(rawValue: String) { self.rawValue = rawValue }
    public static let dataWrittenToMemoryStreamKey = PropertyKey(rawValue: "kCFStreamPropertyDataWritten")
  }

  public fileprivate(set) var streamStatus = Status.notOpen
  public private(set) var streamError: (any Error)?
  fileprivate var memory = Data()
  fileprivate var file: FileHandle?
  fileprivate var source: (path: String, flags: Int32)?

  public override init() {}

  open func open() {
    guard streamStatus == .notOpen else { return }
    streamStatus = .open
    if let source { file = attempt { try FileHandle(path: source.path, flags: source.flags) } }
  }

  open func close() {
    file = nil
    if streamStatus != .error { streamStatus = .closed }
  }

  open func property(forKey key: PropertyKey) -> AnyObject? { nil }

  fileprivate func attempt<T>(_ body: () throws -> T) -> T? {
    guard streamStatus == .open || streamStatus == .atEnd else { return nil }
    do { return try body() } catch { (streamStatus, streamError) = (.error, error) }
    return nil
  }
}

open class InputStream: Stream {
  public init(data: Data) {
    super.init()
    memory = data
  }

  public convenience init?(fileAtPath path: String) {
    self.init(data: Data())
    source = (path, O_RDONLY)
  }

  public convenience init?(url: URL) {
    guard url.isFileURL else { return nil }
    self.init(fileAtPath: url.path)
  }

  open var hasBytesAvailable: Bool { streamStatus == .open && (file != nil || !memory.isEmpty) }

  open func read(_ buffer: UnsafeMutablePointer<UInt8>, maxLength: Int) -> Int {
    guard let chunk = attempt({ try file.map { try $0.read(upToCount: maxLength) ?? Data() } ?? memory.prefix(maxLength) }) else { return -1 }
    chunk.copyBytes(to: buffer, count: chunk.count)
    memory = memory.dropFirst(chunk.count)
    if file == nil ? memory.isEmpty : chunk.isEmpty && maxLength > 0 { streamStatus = .atEnd }
    return chunk.count
  }
}

open class OutputStream: Stream {
  public required init(toMemory: ()) { super.init() }

  public convenience init?(toFileAtPath path: String, append: Bool) {
    self.init(toMemory: ())
    source = (path, O_WRONLY | O_CREAT | (append ? O_APPEND : O_TRUNC))
  }

  public convenience init?(url: URL, append: Bool) {
    guard url.isFileURL else { return nil }
    self.init(toFileAtPath: url.path, append: append)
  }

  open class func toMemory() -> Self { Self(toMemory: ()) }
  open var hasSpaceAvailable: Bool { streamStatus == .open }
  open override func property(forKey key: PropertyKey) -> AnyObject? { key == .dataWrittenToMemoryStreamKey && source == nil ? NSData(data: memory) : nil }

  @discardableResult open func write(_ buffer: UnsafePointer<UInt8>, maxLength: Int) -> Int {
    let bytes = UnsafeBufferPointer(start: buffer, count: maxLength)
    return attempt {
      if let file { try file.write(contentsOf: bytes) } else { memory.append(bytes) }
      return maxLength
    } ?? -1
  }
}
