public struct Unmanaged<Instance: AnyObject> {
  let _address: Builtin.RawPointer

  public static func fromOpaque(_ value: UnsafeRawPointer) -> Unmanaged<Instance> { Unmanaged(_address: value._rawValue) }
  public static func passUnretained(_ value: Instance) -> Unmanaged<Instance> { Unmanaged(_address: Builtin.bitcast(value)) }

  public static func passRetained(_ value: Instance) -> Unmanaged<Instance> {
    let unmanaged = passUnretained(value)
    Builtin.forget(value)
    return unmanaged
  }

  public func toOpaque() -> UnsafeMutableRawPointer { UnsafeMutableRawPointer(_rawValue: _address) }
  public func takeUnretainedValue() -> Instance { Builtin.bitcast(_address) }

  public func takeRetainedValue() -> Instance {
    var owner = _address
    return Builtin.take(Builtin.addressOf(&owner))
  }

  @discardableResult public func retain() -> Unmanaged<Instance> { Unmanaged.passRetained(takeUnretainedValue()) }
  public func release() { _ = takeRetainedValue() }
}
