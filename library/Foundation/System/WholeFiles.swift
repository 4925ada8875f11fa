extension Data {
  public struct ReadingOptions: OptionSet, Sendable {
    public let rawValue: UInt

    public init(rawValue: UInt) { self.rawValue = rawValue }
    public static let mappedIfSafe = ReadingOptions(rawValue: 1)
    public static let uncached = ReadingOptions(rawValue: 2)
    public static let alwaysMapped = ReadingOptions(rawValue: 8)
  }

  public struct WritingOptions: OptionSet, Sendable {
    public let rawValue: UInt

    public init(rawValue: UInt) { self.rawValue = rawValue }
    public static let atomic = WritingOptions(rawValue: 1)
    public static let withoutOverwriting = WritingOptions(rawValue: 2)
    // File protection has no effect on Linux.
    public static let noFileProtection = WritingOptions(rawValue: 0x1000_0000)
    public static let completeFileProtection = WritingOptions(rawValue: 0x2000_0000)
    public static let completeFileProtectionUnlessOpen = WritingOptions(rawValue: 0x3000_0000)
    public static let completeFileProtectionUntilFirstUserAuthentication = WritingOptions(rawValue: 0x4000_0000)
    public static let fileProtectionMask = WritingOptions(rawValue: 0xF000_0000)
  }

  init(file path: String) throws { self = try FileHandle(path: path, flags: O_RDONLY).readToEnd() ?? Data() }
  public init(contentsOf url: URL, options: ReadingOptions = []) throws { try self.init(file: url.filePath()) }
  public func write(to url: URL, options: WritingOptions = []) throws { try write(toFile: url.filePath(), options: options) }

  func write(toFile path: String, options: WritingOptions) throws {
    guard options.contains(.atomic) else {
      let file = try FileHandle(path: path, flags: O_WRONLY | O_CREAT | (options.contains(.withoutOverwriting) ? O_EXCL : O_TRUNC))
      try file.write(contentsOf: self)
      return try file.close()
    }
    precondition(!options.contains(.withoutOverwriting), "withoutOverwriting is not supported with atomic")
    let draft = Path(path).parent.appending(".\(UUID()).tmp").text
    defer { unlink(draft) }
    try write(toFile: draft, options: .withoutOverwriting)
    if let old = FileStatus(path, followingLinks: true) { chmod(draft, old.permissions) }
    if rename(draft, path) != 0 { throw CocoaError(lastCallOn: path, isReading: false) }
  }
}

extension String {
  public init(contentsOf url: URL, encoding: Encoding) throws { try self.init(contentsOfFile: url.filePath(), encoding: encoding) }
  public init(contentsOf url: URL, usedEncoding: inout Encoding) throws { try self.init(contentsOfFile: url.filePath(), usedEncoding: &usedEncoding) }
  public init(contentsOf url: URL) throws { try self.init(contentsOfFile: url.filePath()) }

  public init(contentsOfFile path: String) throws {
    var encoding = Encoding.utf8
    try self.init(contentsOfFile: path, usedEncoding: &encoding)
  }

  public init(contentsOfFile path: String, encoding: Encoding) throws {
    guard let text = String(data: try Data(file: path), encoding: encoding) else {
      throw CocoaError(.fileReadCorruptFile, userInfo: [NSFilePathErrorKey: path])
    }
    self = text
  }

  public init(contentsOfFile path: String, usedEncoding: inout Encoding) throws {
    let data = try Data(file: path)
    func has(_ mark: [UInt8]) -> Bool { data.starts(with: mark) || data.starts(with: mark.reversed()) }
    usedEncoding = has([0xFF, 0xFE, 0, 0]) ? .utf32 : has([0xFF, 0xFE]) ? .utf16 : .utf8
    guard let text = String(data: data, encoding: usedEncoding) else {
      throw CocoaError(.fileReadUnknownStringEncoding, userInfo: [NSFilePathErrorKey: path])
    }
    self = text
  }
}

extension StringProtocol {
  public func write(to url: URL, atomically: Bool, encoding: String.Encoding) throws {
    try write(toFile: url.filePath(), atomically: atomically, encoding: encoding)
  }

  public func write<T: StringProtocol>(toFile path: T, atomically: Bool, encoding: String.Encoding) throws {
    guard let data = data(using: encoding) else { throw CocoaError(.fileWriteInapplicableStringEncoding, userInfo: [NSFilePathErrorKey: String(path)]) }
    try data.write(toFile: String(path), options: atomically ? .atomic : [])
  }
}
