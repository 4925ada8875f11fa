public protocol NSObjectProtocol: AnyObject {
  func isEqual(_ object: Any?) -> Bool
  var hash: Int { get }
  var description: String { get }
}

open class NSObject: NSObjectProtocol, Hashable, CustomStringConvertible, CustomDebugStringConvertible {
  public init() {}

  open func isEqual(_ object: Any?) -> Bool { (object as? NSObject) === self }
  open var hash: Int { ObjectIdentifier(self).hashValue }
  open var description: String { "<\(type(of: self)): \(Unmanaged.passUnretained(self).toOpaque())>" }
  open var debugDescription: String { description }

  open func copy() -> Any {
    guard let copyable = self as? any NSCopying else { fatalError("\(type(of: self)) does not conform to NSCopying") }
    return copyable.copy(with: nil)
  }

  open func mutableCopy() -> Any {
    guard let copyable = self as? any NSMutableCopying else { fatalError("\(type(of: self)) does not conform to NSMutableCopying") }
    return copyable.mutableCopy(with: nil)
  }

  public static func == (lhs: NSObject, rhs: NSObject) -> Bool { lhs.isEqual(rhs) }
  public final func hash(into hasher: inout Hasher) { hasher.combine(hash) }
}

public struct NSZone: ExpressibleByNilLiteral {
  public init(nilLiteral: ()) {}
}

public protocol NSCopying {
  func copy(with zone: NSZone?) -> Any
}

public protocol NSMutableCopying {
  func mutableCopy(with zone: NSZone?) -> Any
}

open class NSNull: NSObject, @unchecked Sendable {
  public override init() {}

  open override func isEqual(_ object: Any?) -> Bool { object is NSNull }
  open override var hash: Int { 0 }
  open override var description: String { "<null>" }
}

public struct ObjCBool: ExpressibleByBooleanLiteral, CustomStringConvertible, Sendable {
  public let boolValue: Bool

  public init(_ value: Bool) { boolValue = value }
  public init(booleanLiteral value: Bool) { boolValue = value }
  public var description: String { boolValue.description }
}

public func NSStringFromClass(_ type: AnyClass) -> String { String(reflecting: type) }
