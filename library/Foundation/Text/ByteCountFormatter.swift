open class ByteCountFormatter: Formatter, @unchecked Sendable {
  public enum CountStyle: Int, Sendable { case file, memory, decimal, binary }

  public struct Units: OptionSet, Sendable {
    public let rawValue: UInt
    public init(rawValue: UInt) { self.rawValue = rawValue }

    public static let useBytes = Units(rawValue: 1)
    public static let useKB = Units(rawValue: 1 << 1)
    public static let useMB = Units(rawValue: 1 << 2)
    public static let useGB = Units(rawValue: 1 << 3)
    public static let useTB = Units(rawValue: 1 << 4)
    public static let usePB = Units(rawValue: 1 << 5)
    public static let useEB = Units(rawValue: 1 << 6)
    public static let useZB = Units(rawValue: 1 << 7)
    public static let useYBOrHigher = Units(rawValue: 0xFF << 8)
    public static let useAll = Units(rawValue: 0xFFFF)
  }

  private static let names = ["bytes", "KB", "MB", "GB", "TB", "PB", "EB", "ZB", "YB"]

  /// None means all.
  open var allowedUnits: Units = []
  open var countStyle = CountStyle.file
  open var allowsNonnumericFormatting = true
  open var includesUnit = true
  open var includesCount = true

  open class func string(fromByteCount byteCount: Int64, countStyle: CountStyle) -> String {
    let formatter = ByteCountFormatter()
    formatter.countStyle = countStyle
    return formatter.string(fromByteCount: byteCount)
  }

  open func string(fromByteCount byteCount: Int64) -> String {
    let base: Double = countStyle == .memory || countStyle == .binary ? 1024 : 1000
    let allowed = Self.names.indices.filter { allowedUnits.contains(Units(rawValue: 1 << $0)) }
    let powers = allowed.isEmpty ? Array(Self.names.indices) : allowed
    if byteCount == 0, allowsNonnumericFormatting, includesCount, includesUnit { return "Zero KB" }
    let power = powers.last { Double(byteCount.magnitude) >= pow(base, Double($0)) } ?? powers[0]
    let number = NumberFormatter()
    number.numberStyle = .decimal
    number.maximumFractionDigits = min(max(power - 1, 0), 2)
    let count = number.string(from: NSNumber(value: Double(byteCount) / pow(base, Double(power))))
    let unit = power == 0 && byteCount.magnitude == 1 ? "byte" : Self.names[power]
    return [includesCount ? count : nil, includesUnit ? unit : nil].compactMap { $0 }.joined(separator: " ")
  }

  open override func string(for object: Any?) -> String? {
    object.flatMap { $0 as? NSNumber }.map { string(fromByteCount: $0.int64Value) }
  }
}
