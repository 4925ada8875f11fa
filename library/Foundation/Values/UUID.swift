public typealias uuid_t = (UInt8, UInt8, UInt8, UInt8, UInt8, UInt8, UInt8, UInt8, UInt8, UInt8, UInt8, UInt8, UInt8, UInt8, UInt8, UInt8)

public struct UUID: Hashable, Comparable, Codable, Sendable, CustomStringConvertible, CustomDebugStringConvertible, CustomReflectable {
  public private(set) var uuid: uuid_t

  public init(uuid: uuid_t) { self.uuid = uuid }
  private init(number: UInt128) { uuid = unsafeBitCast(number.bigEndian, to: uuid_t.self) }

  public init() {
    self.init(number: UInt128.random(in: 0...UInt128.max))
    uuid.6 = uuid.6 & 0x0F | 0x40
    uuid.8 = uuid.8 & 0x3F | 0x80
  }

  public init?(uuidString: String) {
    guard uuidString.utf8.count == 36 else { return nil }
    var number: UInt128 = 0
    for (position, byte) in uuidString.utf8.enumerated() {
      if UUID.isDash(position) {
        guard byte == UInt8(ascii: "-") else { return nil }
      } else {
        guard let digit = hexValue(byte) else { return nil }
        number = number << 4 | UInt128(digit)
      }
    }
    self.init(number: number)
  }

  private static func isDash(_ position: Int) -> Bool { position % 5 == 3 && (8...23).contains(position) }
  private var number: UInt128 { UInt128(bigEndian: unsafeBitCast(uuid, to: UInt128.self)) }

  public var uuidString: String {
    var rest = number
    let text = (0..<36).map { position -> UInt8 in
      if UUID.isDash(position) { return UInt8(ascii: "-") }
      defer { rest <<= 4 }
      return hexDigit(UInt8(rest >> 124))
    }
    return String(decoding: text, as: UTF8.self)
  }

  public var description: String { uuidString }
  public var debugDescription: String { uuidString }
  public var customMirror: Mirror { Mirror(self, children: [:], displayStyle: .struct) }
  public static func == (lhs: UUID, rhs: UUID) -> Bool { lhs.number == rhs.number }
  public static func < (lhs: UUID, rhs: UUID) -> Bool { lhs.number < rhs.number }
  public func hash(into hasher: inout Hasher) { hasher.combine(number) }
  public func encode(to encoder: any Encoder) throws { try uuidString.encode(to: encoder) }

  public init(from decoder: any Decoder) throws {
    guard let value = UUID(uuidString: try String(from: decoder)) else {
      throw DecodingError.corrupted(decoder, "Attempted to decode UUID from invalid UUID string.")
    }
    self = value
  }
}
