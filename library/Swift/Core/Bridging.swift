/// A class of Foundation that stands for value types, such as `NSNumber`. When a cast from or to it would fail, it
/// converts instead, and `as` accepts it on either side.
public protocol _Bridged: AnyObject {
  static func _bridging(_ value: Any) -> AnyObject?
  func _bridged<T>(to type: T.Type) -> T?
}
