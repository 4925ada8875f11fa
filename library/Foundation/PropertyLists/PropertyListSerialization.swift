/// What a property list can hold.
enum PropertyList {
  case bool(Bool), integer(Int128), real(Double), string(String), date(Date), data(Data)
  case array([PropertyList]), dictionary([String: PropertyList])

  /// Deeper nesting is refused when reading, which also ends a cycle in a binary list.
  static var depthLimit: Int { 512 }

  init?(_ value: Any) {
    switch boxed(value) {
    case let text as NSString: self = .string(text.text)
    case let date as NSDate: self = .date(date.value)
    case let data as NSData: self = .data(data.value)
    case let number as NSNumber:
      switch number.value {
      case .bool(let flag): self = .bool(flag)
      case .integer(let integer): self = .integer(integer)
      default: self = .real(number.doubleValue)
      }
    case let list as NSArray:
      let items = list.compactMap { PropertyList($0) }
      guard items.count == list.count else { return nil }
      self = .array(items)
    case let table as NSDictionary:
      var members = [String: PropertyList]()
      for (key, value) in table {
        guard let name = key as? String, let member = PropertyList(value) else { return nil }
        members[name] = member
      }
      self = .dictionary(members)
    default: return nil
    }
  }

  init(reading data: Data, format: inout PropertyListSerialization.PropertyListFormat) throws {
    format = data.starts(with: BinaryPropertyList.magic) ? .binary : .xml
    guard let list = format == .binary ? BinaryPropertyList.read(Array(data)) : XMLPropertyList.read(data) else { throw CocoaError(.propertyListReadCorrupt) }
    self = list
  }

  func written(as format: PropertyListSerialization.PropertyListFormat) throws -> Data {
    if format == .openStep { throw CocoaError(.propertyListWriteInvalid) }
    return format == .binary ? BinaryPropertyList.write(self) : XMLPropertyList.write(self)
  }

  var object: Any {
    switch self {
    case .bool(let flag): return flag
    case .integer(let integer): return NSNumber(.integer(integer))
    case .real(let real): return NSNumber(value: real)
    case .string(let text): return text
    case .date(let date): return date
    case .data(let data): return data
    case .array(let items): return items.map { $0.object }
    case .dictionary(let members): return members.mapValues { $0.object }
    }
  }
}

open class PropertyListSerialization: NSObject {
  public enum PropertyListFormat: UInt, Sendable { case openStep = 1, xml = 100, binary = 200 }

  public struct MutabilityOptions: OptionSet, Sendable {
    public let rawValue: UInt

    public init(rawValue: UInt) { self.rawValue = rawValue }
    public static let mutableContainers = MutabilityOptions(rawValue: 1)
    public static let mutableContainersAndLeaves = MutabilityOptions(rawValue: 2)
  }

  public typealias ReadOptions = MutabilityOptions
  public typealias WriteOptions = Int

  open class func propertyList(_ value: Any, isValidFor format: PropertyListFormat) -> Bool { format != .openStep && PropertyList(value) != nil }

  open class func data(fromPropertyList value: Any, format: PropertyListFormat, options: WriteOptions) throws -> Data {
    guard let list = PropertyList(value) else { throw CocoaError(.propertyListWriteInvalid) }
    return try list.written(as: format)
  }

  open class func propertyList(from data: Data, options: ReadOptions = [], format: UnsafeMutablePointer<PropertyListFormat>?) throws -> Any {
    var found = PropertyListFormat.xml
    defer { format?.pointee = found }
    return try PropertyList(reading: data, format: &found).object
  }
}
