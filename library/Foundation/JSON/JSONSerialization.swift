open class JSONSerialization: NSObject {
  public struct ReadingOptions: OptionSet, Sendable {
    public let rawValue: UInt

    public init(rawValue: UInt) { self.rawValue = rawValue }
    public static let mutableContainers = ReadingOptions(rawValue: 1)
    public static let mutableLeaves = ReadingOptions(rawValue: 2)
    public static let fragmentsAllowed = ReadingOptions(rawValue: 4)
    public static let allowFragments = fragmentsAllowed
  }

  public struct WritingOptions: OptionSet, Sendable {
    public let rawValue: UInt

    public init(rawValue: UInt) { self.rawValue = rawValue }
    public static let prettyPrinted = WritingOptions(rawValue: 1)
    public static let sortedKeys = WritingOptions(rawValue: 2)
    public static let fragmentsAllowed = WritingOptions(rawValue: 4)
    public static let withoutEscapingSlashes = WritingOptions(rawValue: 8)
  }

  private static func failure(_ text: String) -> NSError {
    NSError(domain: NSCocoaErrorDomain, code: CocoaError.Code.propertyListReadCorrupt.rawValue, userInfo: [NSDebugDescriptionErrorKey: text])
  }

  open class func jsonObject(with data: Data, options: ReadingOptions = []) throws -> Any {
    let document: JSONDocument
    do { document = try JSONDocument(data) } catch { throw failure(error.text) }
    guard options.contains(.fragmentsAllowed) || document.kind(0) == .array || document.kind(0) == .object else {
      throw failure("JSON text did not start with array or object and option to allow fragments not set.")
    }
    return try value(0, in: document)
  }

  private static func value(_ node: Int, in document: JSONDocument) throws -> Any {
    func string(_ node: Int) throws -> String {
      guard let text = document.string(node) else { throw failure("A string is not valid Unicode.") }
      return text
    }

    switch document.kind(node) {
    case .null: return NSNull()
    case .true, .false: return NSNumber(value: document.kind(node) == .true)
    case .string, .escapedString: return try string(node)
    case .array: return try document.values(in: node).map { try value($0, in: document) }
    case .object: return Dictionary(try document.values(in: node).map { (try string($0 - 1), try value($0, in: document)) }) { $1 }
    case .number:
      if let integer = Int128(document.spelling(node)) { return NSNumber(.integer(integer)) }
      guard document.double(node).isFinite else { throw failure("Number \(document.spelling(node)) is not representable.") }
      return NSNumber(value: document.double(node))
    }
  }

  private static func add(_ value: Any, as node: Int, to tree: JSONTree) -> Bool {
    switch value {
    case is NSNull: tree.set(node, literal: "null")
    case let text as String: tree.set(node, string: text)
    case let list as [Any]:
      tree.open(node, as: .array)
      return list.allSatisfy { add($0, as: tree.addChild(to: node), to: tree) }
    case let members as [String: Any]:
      tree.open(node, as: .object)
      return members.allSatisfy { add($1, as: tree.addChild(to: node, key: $0), to: tree) }
    case let number as NSNumber where number.doubleValue.isFinite:
      switch number.value {
      case .bool(let flag): tree.set(node, literal: flag.description)
      case .float(let real): tree.set(node, real: real.description)
      case .double(let real): tree.set(node, real: real.description)
      default: tree.set(node, literal: number.description)
      }
    default:
      let mirror = Mirror(reflecting: value)
      return mirror.displayStyle == .optional && add(mirror.children.first?.value ?? NSNull(), as: node, to: tree)
    }
    return true
  }

  private static func tree(for value: Any, options: WritingOptions) -> JSONTree? {
    let tree = JSONTree(options: JSONEncoder.OutputFormatting(rawValue: options.rawValue))
    return add(value, as: 0, to: tree) && (tree.nodes[0].kind != .leaf || options.contains(.fragmentsAllowed)) ? tree : nil
  }

  open class func isValidJSONObject(_ value: Any) -> Bool { tree(for: value, options: []) != nil }

  open class func data(withJSONObject value: Any, options: WritingOptions = []) throws -> Data {
    guard let tree = tree(for: value, options: options) else { throw failure("Invalid object cannot be serialized") }
    return tree.serialize()
  }
}
