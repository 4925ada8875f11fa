/// The types and operations that the compiler itself provides. Each function is the `BuiltinOp` of the same name.
///
/// Arithmetic is generic for brevity, but only ever applies to the machine types declared here.
internal enum Builtin {
  @_builtin struct Int1 {}
  @_builtin struct Int8 {}
  @_builtin struct Int16 {}
  @_builtin struct Int32 {}
  @_builtin struct Int64 {}
  @_builtin struct Int128 {}
  @_builtin struct Float16 {}
  @_builtin struct Float32 {}
  @_builtin struct Float64 {}
  /// The x87's extended format, in the first ten of sixteen bytes.
  @_builtin struct Float80 {}
  /// An address that is never null, so an optional one is still one word.
  @_builtin struct RawPointer {}
  /// A counted reference to any object.
  @_builtin struct NativeObject {}
  /// A counted reference or, when its top bit is set, 63 bits of plain data.
  @_builtin struct TaggedObject {}

  typealias Word = Int64
  /// A signed integer literal on its way to a type that is only known at run time.
  typealias IntLiteral = Int128

  // Integers. These wrap. Dividing by zero and shifting by the width or more are undefined.
  @_builtin static func add<T>(_ a: T, _ b: T) -> T
  @_builtin static func sub<T>(_ a: T, _ b: T) -> T
  @_builtin static func mul<T>(_ a: T, _ b: T) -> T
  @_builtin static func sdiv<T>(_ a: T, _ b: T) -> T
  @_builtin static func udiv<T>(_ a: T, _ b: T) -> T
  @_builtin static func srem<T>(_ a: T, _ b: T) -> T
  @_builtin static func urem<T>(_ a: T, _ b: T) -> T
  @_builtin static func and<T>(_ a: T, _ b: T) -> T
  @_builtin static func or<T>(_ a: T, _ b: T) -> T
  @_builtin static func xor<T>(_ a: T, _ b: T) -> T
  @_builtin static func shl<T>(_ a: T, _ b: T) -> T
  @_builtin static func lshr<T>(_ a: T, _ b: T) -> T
  @_builtin static func ashr<T>(_ a: T, _ b: T) -> T
  @_builtin static func saddOverflow<T>(_ a: T, _ b: T) -> (T, Int1)
  @_builtin static func uaddOverflow<T>(_ a: T, _ b: T) -> (T, Int1)
  @_builtin static func ssubOverflow<T>(_ a: T, _ b: T) -> (T, Int1)
  @_builtin static func usubOverflow<T>(_ a: T, _ b: T) -> (T, Int1)
  @_builtin static func smulOverflow<T>(_ a: T, _ b: T) -> (T, Int1)
  @_builtin static func umulOverflow<T>(_ a: T, _ b: T) -> (T, Int1)
  @_builtin static func ctpop<T>(_ a: T) -> T
  @_builtin static func ctlz<T>(_ a: T) -> T
  @_builtin static func cttz<T>(_ a: T) -> T
  @_builtin static func bswap<T>(_ a: T) -> T
  /// Promises the optimizer that the top bit of `a` is clear.
  @_builtin static func assumeNonNegative<T>(_ a: T) -> T

  // Comparisons of integers or raw pointers.
  @_builtin static func eq<T>(_ a: T, _ b: T) -> Int1
  @_builtin static func ne<T>(_ a: T, _ b: T) -> Int1
  @_builtin static func slt<T>(_ a: T, _ b: T) -> Int1
  @_builtin static func sle<T>(_ a: T, _ b: T) -> Int1
  @_builtin static func ult<T>(_ a: T, _ b: T) -> Int1
  @_builtin static func ule<T>(_ a: T, _ b: T) -> Int1

  // Floating point. Comparisons are false when either side is NaN.
  @_builtin static func fadd<T>(_ a: T, _ b: T) -> T
  @_builtin static func fsub<T>(_ a: T, _ b: T) -> T
  @_builtin static func fmul<T>(_ a: T, _ b: T) -> T
  @_builtin static func fdiv<T>(_ a: T, _ b: T) -> T
  @_builtin static func frem<T>(_ a: T, _ b: T) -> T
  @_builtin static func fma<T>(_ a: T, _ b: T, _ c: T) -> T
  @_builtin static func fneg<T>(_ a: T) -> T
  @_builtin static func fabs<T>(_ a: T) -> T
  @_builtin static func sqrt<T>(_ a: T) -> T
  @_builtin static func floor<T>(_ a: T) -> T
  @_builtin static func ceil<T>(_ a: T) -> T
  @_builtin static func ftrunc<T>(_ a: T) -> T
  @_builtin static func round<T>(_ a: T) -> T
  @_builtin static func roundEven<T>(_ a: T) -> T
  @_builtin static func feq<T>(_ a: T, _ b: T) -> Int1
  @_builtin static func flt<T>(_ a: T, _ b: T) -> Int1
  @_builtin static func fle<T>(_ a: T, _ b: T) -> Int1

  // Conversions. The integer ones extend, truncate or do nothing, as the widths require.
  @_builtin static func zext<T, U>(_ a: T) -> U
  @_builtin static func sext<T, U>(_ a: T) -> U
  @_builtin static func sitofp<T, U>(_ a: T) -> U
  @_builtin static func uitofp<T, U>(_ a: T) -> U
  @_builtin static func fptosi<T, U>(_ a: T) -> U
  @_builtin static func fptoui<T, U>(_ a: T) -> U
  @_builtin static func fpcast<T, U>(_ a: T) -> U
  /// The bits of any value as a value of any other type of the same size.
  @_builtin static func bitcast<T, U>(_ a: T) -> U

  // Control.
  /// Traps when `condition` holds. `message` must be a string literal. `-Ounchecked` removes the check.
  @_builtin static func failIf(_ condition: Int1, _ message: StaticString)
  @_builtin static func unreachable() -> Never
  @_builtin static func expect(_ condition: Int1, _ expected: Int1) -> Int1
  /// Whether the program is built with `-Onone`.
  @_builtin static func isDebugBuild() -> Int1
  /// Whether the program is built with `-Ounchecked`.
  @_builtin static func isUncheckedBuild() -> Int1

  // Types.
  @_builtin static func sizeOf<T>(_ type: T.Type) -> Word
  @_builtin static func strideOf<T>(_ type: T.Type) -> Word
  @_builtin static func alignOf<T>(_ type: T.Type) -> Word
  /// Whether copying a `T` only copies its bits.
  @_builtin static func isTrivial<T>(_ type: T.Type) -> Int1
  @_builtin static func isSameType<T, U>(_ a: T.Type, _ b: U.Type) -> Int1

  // Memory.
  @_builtin static func advance(_ pointer: RawPointer, _ bytes: Word) -> RawPointer
  /// The address of a container's element. Promises that the memory is in a container's own storage and holds a
  /// `T`, so that it overlaps no property, variable or element of another type.
  @_builtin static func element<T>(_ base: RawPointer, _ index: Word, _ type: T.Type) -> RawPointer
  @_builtin static func addressOf<T>(_ variable: inout T) -> RawPointer
  @_builtin static func load<T>(_ pointer: RawPointer) -> T
  @_builtin static func take<T>(_ pointer: RawPointer) -> T
  @_builtin static func initialize<T>(_ pointer: RawPointer, _ value: __owned T)
  @_builtin static func assign<T>(_ pointer: RawPointer, _ value: __owned T)
  /// Reads a trivial value at any alignment.
  @_builtin static func loadUnaligned<T>(_ pointer: RawPointer) -> T
  /// Writes a trivial value at any alignment.
  @_builtin static func storeUnaligned<T>(_ pointer: RawPointer, _ value: T)
  @_builtin static func memcpy(_ destination: RawPointer, _ source: RawPointer, _ bytes: Word)
  @_builtin static func memmove(_ destination: RawPointer, _ source: RawPointer, _ bytes: Word)
  @_builtin static func memset(_ destination: RawPointer, _ byte: Int8, _ bytes: Word)
  /// A bit for each of the 16 bytes at `pointer` that equals `byte`.
  @_builtin static func matchBytes(_ pointer: RawPointer, _ byte: Int8) -> Int16
  /// The top bit of each of the 16 bytes at `pointer`.
  @_builtin static func topBits(_ pointer: RawPointer) -> Int16

  // Objects.
  /// An instance of a final class whose stored properties are trivial and not yet set, followed by `bytes` of
  /// storage that is aligned for `T`.
  @_builtin static func allocateWithTail<Object, T>(_ type: Object.Type, _ bytes: Word, _ tail: T.Type) -> Object
  @_builtin static func tailPointer<Object, T>(_ object: Object, _ tail: T.Type) -> RawPointer
  /// One immortal object, never unique, whose first 64 bytes after the header are zero.
  @_builtin static func emptyStorage<Object>() -> Object
  /// Whether a class reference, an optional one or a `TaggedObject` is the only strong reference to its object.
  @_builtin static func isUnique<T>(_ reference: inout T) -> Int1
  /// Gives up a value without destroying it.
  @_builtin static func forget<T>(_ value: __owned T)
  @_builtin static func fixLifetime<T>(_ value: T)
  /// Address 1. The optimizer makes it 2 where the value that holds it never reaches another thread.
  @_builtin static func sharingMarker() -> RawPointer
}
