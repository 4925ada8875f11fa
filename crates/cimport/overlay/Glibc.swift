
// What C provides through macros and variadic functions, and the mathematics of every floating-point type.

public var errno: Int32 {
  get { __errno_location().pointee }
  set { __errno_location().pointee = newValue }
}

public var MAP_FAILED: UnsafeMutableRawPointer! { UnsafeMutableRawPointer(bitPattern: -1) }
public var SEM_FAILED: UnsafeMutablePointer<sem_t>? { nil }
public var SIG_DFL: sig_t? { nil }
public var SIG_IGN: sig_t { unsafeBitCast(1 as Int, to: sig_t.self) }
public var SIG_ERR: sig_t { unsafeBitCast(-1 as Int, to: sig_t.self) }
public var SIG_HOLD: sig_t { unsafeBitCast(2 as Int, to: sig_t.self) }
public typealias sighandler_t = sig_t
public typealias Semaphore = UnsafeMutablePointer<sem_t>

public var environ: UnsafeMutablePointer<UnsafeMutablePointer<CChar>?> { __environ }

public func open(_ path: UnsafePointer<CChar>, _ flags: Int32) -> Int32 { _apus_openat(AT_FDCWD, path, flags, 0) }
public func open(_ path: UnsafePointer<CChar>, _ flags: Int32, _ mode: mode_t) -> Int32 {
  _apus_openat(AT_FDCWD, path, flags, mode)
}
public func openat(_ folder: Int32, _ path: UnsafePointer<CChar>, _ flags: Int32) -> Int32 {
  _apus_openat(folder, path, flags, 0)
}
public func openat(_ folder: Int32, _ path: UnsafePointer<CChar>, _ flags: Int32, _ mode: mode_t) -> Int32 {
  _apus_openat(folder, path, flags, mode)
}

public func fcntl(_ file: Int32, _ command: Int32) -> Int32 { _apus_fcntl(file, command, 0) }
public func fcntl(_ file: Int32, _ command: Int32, _ argument: Int32) -> Int32 { _apus_fcntl(file, command, Int(argument)) }
public func fcntl(_ file: Int32, _ command: Int32, _ argument: UnsafeMutableRawPointer) -> Int32 {
  _apus_fcntl(file, command, Int(bitPattern: argument))
}

public func ioctl(_ file: Int32, _ request: UInt) -> Int32 { _apus_ioctl(file, request, 0) }
public func ioctl(_ file: Int32, _ request: UInt, _ argument: Int32) -> Int32 { _apus_ioctl(file, request, Int(argument)) }
public func ioctl(_ file: Int32, _ request: UInt, _ argument: UnsafeMutableRawPointer) -> Int32 {
  _apus_ioctl(file, request, Int(bitPattern: argument))
}

public func sem_open(_ name: UnsafePointer<CChar>, _ flags: Int32) -> UnsafeMutablePointer<sem_t>? {
  _apus_sem_open(name, flags, 0, 0)
}
public func sem_open(_ name: UnsafePointer<CChar>, _ flags: Int32, _ mode: mode_t, _ value: UInt32) -> UnsafeMutablePointer<sem_t>? {
  _apus_sem_open(name, flags, mode, value)
}

// A program that can tell its threads apart has the main actor tied to the main thread.
@_extern(c, "apus_observe_threads") func _observeThreads()
@_extern(c, "pthread_self") func _pthread_self() -> pthread_t
@_extern(c, "pthread_getspecific") func _pthread_getspecific(_ key: pthread_key_t) -> UnsafeMutableRawPointer?

public func pthread_self() -> pthread_t {
  _observeThreads()
  return _pthread_self()
}

public func pthread_getspecific(_ key: pthread_key_t) -> UnsafeMutableRawPointer! {
  _observeThreads()
  return _pthread_getspecific(key)
}

// These are single instructions, so they do not go through the C library.
@_transparent public func sqrt(_ x: Double) -> Double { x.squareRoot() }
@_transparent public func fabs(_ x: Double) -> Double { x.magnitude }
@_transparent public func floor(_ x: Double) -> Double { x.rounded(.down) }
@_transparent public func ceil(_ x: Double) -> Double { x.rounded(.up) }
@_transparent public func round(_ x: Double) -> Double { x.rounded() }
@_transparent public func trunc(_ x: Double) -> Double { x.rounded(.towardZero) }

@_transparent public func sqrt<T: FloatingPoint>(_ x: T) -> T { x.squareRoot() }
@_transparent public func fabs<T: FloatingPoint>(_ x: T) -> T { x.magnitude }
@_transparent public func floor<T: FloatingPoint>(_ x: T) -> T { x.rounded(.down) }
@_transparent public func ceil<T: FloatingPoint>(_ x: T) -> T { x.rounded(.up) }
@_transparent public func round<T: FloatingPoint>(_ x: T) -> T { x.rounded() }
@_transparent public func trunc<T: FloatingPoint>(_ x: T) -> T { x.rounded(.towardZero) }
@_transparent public func fmod<T: FloatingPoint>(_ x: T, _ y: T) -> T { x.truncatingRemainder(dividingBy: y) }
@_transparent public func remainder<T: FloatingPoint>(_ x: T, _ y: T) -> T { x.remainder(dividingBy: y) }
@_transparent public func fma<T: FloatingPoint>(_ x: T, _ y: T, _ z: T) -> T { z.addingProduct(x, y) }
@_transparent public func fmin<T: FloatingPoint>(_ x: T, _ y: T) -> T { T.minimum(x, y) }
@_transparent public func fmax<T: FloatingPoint>(_ x: T, _ y: T) -> T { T.maximum(x, y) }

public func modf<T: FloatingPoint>(_ x: T) -> (T, T) {
  let whole = x.rounded(.towardZero)
  return (whole, T(signOf: x, magnitudeOf: x.isInfinite ? 0 : x - whole))
}

public func frexp<T: BinaryFloatingPoint>(_ x: T) -> (T, Int) {
  guard x.isFinite && !x.isZero else { return (x, 0) }
  return (T(signOf: x, magnitudeOf: x.significand / 2), Int(x.exponent) + 1)
}

public func scalbn<T: FloatingPoint>(_ x: T, _ n: Int) -> T {
  T(signOf: x, magnitudeOf: T(sign: .plus, exponent: T.Exponent(clamping: n), significand: x))
}

public func ilogb<T: BinaryFloatingPoint>(_ x: T) -> Int { Int(x.exponent) }
@_disfavoredOverload public func jn(_ n: Int, _ x: Double) -> Double { jn(Int32(n), x) }
@_disfavoredOverload public func yn(_ n: Int, _ x: Double) -> Double { yn(Int32(n), x) }

/// A function's value, and the integer that it stores through a pointer.
func _withInteger<T>(_ function: (UnsafeMutablePointer<Int32>) -> T) -> (T, Int) {
  var integer: Int32 = 0
  let value = function(&integer)
  return (value, Int(integer))
}
