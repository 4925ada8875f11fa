public protocol CodingKey: Sendable, CustomStringConvertible, CustomDebugStringConvertible {
  init?(stringValue: String)
  init?(intValue: Int)
  var stringValue: String { get }
  var intValue: Int? { get }
}

extension CodingKey {
  public var description: String { "\(type(of: self))(stringValue: \"\(stringValue)\", intValue: \(intValue?.description ?? "nil"))" }
  public var debugDescription: String { description }
}

public struct CodingUserInfoKey: RawRepresentable, Hashable, Sendable {
  public let rawValue: String

  public init?(rawValue: String) { self.rawValue = rawValue }
}

/// The key of a dictionary's entry.
struct _DictionaryCodingKey: CodingKey {
  let stringValue: String
  let intValue: Int?

  init(stringValue: String) {
    self.stringValue = stringValue
    intValue = Int(stringValue)
  }

  init(intValue: Int) {
    stringValue = intValue.description
    self.intValue = intValue
  }

  init(_ key: any CodingKey) {
    stringValue = key.stringValue
    intValue = key.intValue
  }
}

public protocol CodingKeyRepresentable {
  init?<T: CodingKey>(codingKey: T)
  var codingKey: any CodingKey { get }
}

extension String: CodingKeyRepresentable {
  public init?<T: CodingKey>(codingKey: T) { self = codingKey.stringValue }
  public var codingKey: any CodingKey { _DictionaryCodingKey(stringValue: self) }
}

extension Int: CodingKeyRepresentable {
  public init?<T: CodingKey>(codingKey: T) {
    guard let value = codingKey.intValue else { return nil }
    self = value
  }

  public var codingKey: any CodingKey { _DictionaryCodingKey(intValue: self) }
}

extension RawRepresentable where Self: CodingKeyRepresentable, RawValue == String {
  public init?<T: CodingKey>(codingKey: T) { self.init(rawValue: codingKey.stringValue) }
  public var codingKey: any CodingKey { rawValue.codingKey }
}

extension RawRepresentable where Self: CodingKeyRepresentable, RawValue == Int {
  public init?<T: CodingKey>(codingKey: T) {
    guard let value = codingKey.intValue else { return nil }
    self.init(rawValue: value)
  }

  public var codingKey: any CodingKey { rawValue.codingKey }
}
