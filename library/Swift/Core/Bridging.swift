/// A class of Foundation that stands for value types, such as `NSNumber`. When a cast from or to it would fail, it
/// converts instead, and `as` accepts it on either side.
public protocol _Bridged: AnyObject {
  static func _bridging(_ value: Any) -> AnyObject?
  func _bridged<T>(to type: T.Type) -> T?
}

/// A C enum that has cases. They are the static properties in the type's own body, and a `switch` over all of them is exhaustive.
public protocol _CEnum: RawRepresentable {}
