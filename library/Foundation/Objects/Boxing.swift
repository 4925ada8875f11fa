/// Any value that has no class of its own in Foundation.
private final class ValueBox: NSObject {
  private let value: Any

  init(_ value: Any) { self.value = value }

  override var description: String { String(describing: value) }
  override var hash: Int { (value as? AnyHashable)?.hashValue ?? 0 }

  override func isEqual(_ object: Any?) -> Bool {
    guard let other = (object as? ValueBox)?.value else { return false }
    if let a = value as? AnyHashable, let b = other as? AnyHashable { return a == b }
    return type(of: value) is AnyClass && type(of: other) is AnyClass && value as? AnyObject === other as? AnyObject
  }
}

/// The object that stands for a value in Foundation's collections, which compare, hash and describe it through that.
func boxed(_ value: Any) -> NSObject {
  if let object = value as? NSObject { return object }
  let mirror = Mirror(reflecting: value)
  if mirror.displayStyle == .optional { return mirror.children.first.map { boxed($0.value) } ?? NSNull() }
  let classes: [any _Bridged.Type] = [NSString.self, NSNumber.self, NSArray.self, NSDictionary.self, NSSet.self, NSData.self, NSDate.self, NSURL.self]
  let plain = (value as? AnyHashable)?.base ?? value
  return classes.lazy.compactMap { $0._bridging(plain) as? NSObject }.first ?? ValueBox(plain)
}

/// One of Swift's collections, to which Foundation's are cast element by element.
protocol BridgedCollection {}

extension BridgedCollection {
  static func converting<T>(_ collection: Any) -> T? { (collection as? Self).flatMap { $0 as? T } }
}

/// A collection, in the style of old property lists.
protocol NestedDescription {
  func lines(depth: Int) -> (open: String, items: [String], separator: String, close: String)
}

func nestedDescription(of value: Any, depth: Int) -> String {
  let object = boxed(value)
  guard let (open, items, separator, close) = (object as? any NestedDescription)?.lines(depth: depth + 1) else {
    if value is Bool && !(value is NSNumber) { return String(describing: value) }
    let text = object.description
    let isPlain = !(object is NSString) || (!text.isEmpty && text.allSatisfy { $0.isASCII && ($0.isLetter || $0.isNumber) })
    return isPlain ? text : text.debugDescription
  }
  let margin = String(repeating: "    ", count: depth)
  let body = items.map { margin + "    " + $0 }.joined(separator: separator + "\n")
  return margin + open + "\n" + body + (items.isEmpty ? "" : "\n") + margin + close
}

open class NSEnumerator: NSObject, Sequence, IteratorProtocol {
  private var rest: ArraySlice<Any> = []

  public override init() {}
  init(_ objects: some Sequence<Any>) { rest = ArraySlice(objects) }

  open func nextObject() -> Any? { rest.popFirst() }
  public func next() -> Any? { nextObject() }
  public var allObjects: [Any] { Array(self) }
}
