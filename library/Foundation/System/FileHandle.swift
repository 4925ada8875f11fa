open class FileHandle: NSObject, @unchecked Sendable {
  public private(set) var fileDescriptor: Int32
  private let closesOnDeinit: Bool
  private var path = ""

  public init(fileDescriptor: Int32, closeOnDealloc: Bool = false) {
    self.fileDescriptor = fileDescriptor
    closesOnDeinit = closeOnDealloc
  }

  convenience init(path: String, flags: Int32) throws {
    let descriptor = Glibc.open(path, flags | O_CLOEXEC, 0o666)
    if descriptor < 0 { throw CocoaError(lastCallOn: path, isReading: flags == O_RDONLY) }
    self.init(fileDescriptor: descriptor, closeOnDealloc: true)
    self.path = path
  }

  public convenience init(forReadingFrom url: URL) throws { try self.init(path: url.filePath(), flags: O_RDONLY) }
  public convenience init(forWritingTo url: URL) throws { try self.init(path: url.filePath(), flags: O_WRONLY) }
  public convenience init(forUpdating url: URL) throws { try self.init(path: url.filePath(), flags: O_RDWR) }
  public convenience init?(forReadingAtPath path: String) { try? self.init(path: path, flags: O_RDONLY) }
  public convenience init?(forWritingAtPath path: String) { try? self.init(path: path, flags: O_WRONLY) }
  public convenience init?(forUpdatingAtPath path: String) { try? self.init(path: path, flags: O_RDWR) }

  deinit { if closesOnDeinit { try? close() } }

  public static let standardInput = FileHandle(fileDescriptor: 0)
  public static let standardOutput = FileHandle(fileDescriptor: 1)
  public static let standardError = FileHandle(fileDescriptor: 2)
  public static let nullDevice = try! FileHandle(path: "/dev/null", flags: O_RDWR)

  /// Makes a system call, again if a signal interrupts it.
  @discardableResult private func call<T: SignedInteger>(isReading: Bool, _ body: () -> T) throws -> T {
    while true {
      let result = body()
      if result >= 0 { return result }
      if errno != EINTR { throw CocoaError(lastCallOn: path, isReading: isReading) }
    }
  }

  private func readOnce(upTo limit: Int) throws -> [UInt8] {
    try [UInt8](unsafeUninitializedCapacity: limit) { buffer, count in
      count = try call(isReading: true) { Glibc.read(fileDescriptor, buffer.baseAddress, limit) }
    }
  }

  public func read(upToCount limit: Int) throws -> Data? {
    var status = stat()
    var step = fstat(fileDescriptor, &status) == 0 ? max(status.st_size, 1 << 16) : 1 << 16
    var bytes = [UInt8]()
    while bytes.count < limit, case let chunk = try readOnce(upTo: min(step, limit - bytes.count)), !chunk.isEmpty {
      if bytes.isEmpty { bytes = chunk } else { bytes += chunk }
      step = 1 << 16
    }
    return bytes.isEmpty ? nil : Data(bytes)
  }

  public func write<T: DataProtocol>(contentsOf data: T) throws {
    for region in data.regions {
      try region.withUnsafeBytes { bytes in
        var written = 0
        while written < bytes.count {
          written += try call(isReading: false) { Glibc.write(fileDescriptor, bytes.baseAddress! + written, bytes.count - written) }
        }
      }
    }
  }

  public func readToEnd() throws -> Data? { try read(upToCount: Int.max) }
  public func offset() throws -> UInt64 { UInt64(try call(isReading: true) { lseek(fileDescriptor, 0, SEEK_CUR) }) }
  @discardableResult public func seekToEnd() throws -> UInt64 { UInt64(try call(isReading: true) { lseek(fileDescriptor, 0, SEEK_END) }) }
  public func seek(toOffset offset: UInt64) throws { try call(isReading: true) { lseek(fileDescriptor, Int(clamping: offset), SEEK_SET) } }
  public func synchronize() throws { try call(isReading: false) { fsync(fileDescriptor) } }

  public func truncate(atOffset offset: UInt64) throws {
    try seek(toOffset: offset)
    try call(isReading: false) { ftruncate(fileDescriptor, Int(clamping: offset)) }
  }

  public func close() throws {
    guard fileDescriptor >= 0 else { return }
    if Glibc.close(exchange(&fileDescriptor, with: -1)) < 0 && errno != EINTR { throw CocoaError(lastCallOn: path, isReading: false) }
  }

  // The older interface, in which a failure stops the program.
  open var availableData: Data { Data(try! readOnce(upTo: 1 << 16)) }
  open var offsetInFile: UInt64 { try! offset() }
  open func readDataToEndOfFile() -> Data { try! readToEnd() ?? Data() }
  open func readData(ofLength length: Int) -> Data { try! read(upToCount: length) ?? Data() }
  open func write(_ data: Data) { try! write(contentsOf: data) }
  @discardableResult open func seekToEndOfFile() -> UInt64 { try! seekToEnd() }
  open func seek(toFileOffset offset: UInt64) { try! seek(toOffset: offset) }
  open func truncateFile(atOffset offset: UInt64) { try! truncate(atOffset: offset) }
  open func synchronizeFile() { try! synchronize() }
  open func closeFile() { try! close() }

  private let handlerLock = NSLock()
  private var handler: (@Sendable (FileHandle) -> Void)?
  private var isWatching = false

  /// Called on a thread of its own whenever there is something to read.
  open var readabilityHandler: (@Sendable (FileHandle) -> Void)? {
    get { handlerLock.withLock { handler } }
    set {
      handlerLock.withLock {
        handler = newValue
        if newValue != nil && !exchange(&isWatching, with: true) { Thread.detachNewThread { [self] in watch() } }
      }
    }
  }

  private func watch() {
    while true {
      var request = pollfd(fd: fileDescriptor, events: Int16(POLLIN), revents: 0)
      let isReady = poll(&request, 1, 50) > 0
      let current: (@Sendable (FileHandle) -> Void)? = handlerLock.withLock {
        isWatching = handler != nil && fileDescriptor >= 0
        return isWatching ? handler : nil
      }
      guard let current else { return }
      if isReady { current(self) }
    }
  }
}

@_extern(c, "pipe2") private func makePipe(_ ends: UnsafeMutablePointer<Int32>, _ flags: Int32) -> Int32

open class Pipe: NSObject, @unchecked Sendable {
  public let fileHandleForReading: FileHandle
  public let fileHandleForWriting: FileHandle

  public override init() {
    var ends: [Int32] = [-1, -1]
    _ = makePipe(&ends, O_CLOEXEC)
    fileHandleForReading = FileHandle(fileDescriptor: ends[0], closeOnDealloc: true)
    fileHandleForWriting = FileHandle(fileDescriptor: ends[1], closeOnDealloc: true)
  }
}
