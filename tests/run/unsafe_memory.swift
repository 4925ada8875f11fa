// Buffers with headers, unmanaged references, slices of buffers, and spans of noncopyable elements.
final class Noisy {
    let name: String
    init(_ name: String) { self.name = name }
    deinit { print("gone", name) }
}
final class Stack: ManagedBuffer<Int, Noisy> {
    deinit { withUnsafeMutablePointers { _ = $1.deinitialize(count: $0.pointee) } }
}
func managed() {
    let stack = Stack.create(minimumCapacity: 3) { _ in 0 } as! Stack
    stack.withUnsafeMutablePointerToElements { $0.initialize(to: Noisy("a")); $0.successor().initialize(to: Noisy("b")) }
    stack.withUnsafeMutablePointerToHeader { $0.pointee = 2 }
    print(stack.header, stack.capacity >= 3, stack.withUnsafeMutablePointerToElements { ($0 + 2).predecessor().pointee.name })
    final class Bare {}
    var pointer = ManagedBufferPointer<Int, UInt8>(bufferClass: Bare.self, minimumCapacity: 4) { _, _ in 9 }
    pointer.header += 1
    print(pointer.header, pointer.isUniqueReference())
}
managed()

func unmanaged() {
    let raw = Unmanaged.passRetained(Noisy("u")).toOpaque()
    let handle = Unmanaged<Noisy>.fromOpaque(raw).retain()
    handle.release()
    print(handle.takeUnretainedValue().name, Unmanaged.passUnretained(handle.takeUnretainedValue()).toOpaque() == UnsafeMutableRawPointer(OpaquePointer(raw)))
    _ = handle.takeRetainedValue()
}
unmanaged()

func slices() {
    let buffer = UnsafeMutableBufferPointer<Noisy>.allocate(capacity: 6)
    defer { buffer.deallocate() }
    print(buffer[..<3].initialize(fromContentsOf: ["0", "1", "2"].map(Noisy.init)), buffer[3...].moveInitialize(fromContentsOf: buffer[..<2]))
    buffer[5...].initializeElement(at: 5, to: buffer[2...].moveElement(from: 2))
    print(UnsafeBufferPointer(rebasing: buffer[3...]).map(\.name), buffer[3..<4].moveUpdate(fromContentsOf: buffer[5...]))
    buffer[4...].deinitializeElement(at: 4)
    buffer[3..<4].deinitialize()
}
slices()

for size in [32, 4096] {
    withUnsafeTemporaryAllocation(byteCount: size, alignment: 8) { bytes in
        bytes.initializeMemory(as: UInt8.self, repeating: 1)
        bytes[8...].storeBytes(of: 0x0403_0201, toByteOffset: 1, as: UInt32.self)
        UnsafeMutableRawBufferPointer(rebasing: bytes[..<4]).copyMemory(from: UnsafeRawBufferPointer(rebasing: bytes[9..<13]))
        let base = bytes.baseAddress!
        print(Array(bytes[..<14]), bytes[8..<16].withMemoryRebound(to: UInt16.self) { Array($0) }, (base + 3).alignedUp(for: Int.self) - base, (base + 7).alignedDown(toMultipleOf: 4) - base)
    }
}
var value = (Int32(1), Int32(2))
withUnsafeMutablePointer(to: &value) { $0.withMemoryRebound(to: Int32.self, capacity: 2) { $0[1] += 40 } }
print(value, withUnsafePointer(to: value) { UnsafeRawPointer($0).load(fromByteOffset: 4, as: Int32.self) }, unsafeBitCast(Float(1), to: UInt32.self))
print([Int](unsafeUninitializedCapacity: 5) { buffer, count in count = buffer.initialize(fromContentsOf: 1...3) })

struct Token: ~Copyable { var number: Int }
func total(_ tokens: Span<Token>) -> Int {
    var sum = 0
    for index in tokens.indices { sum += tokens[index].number }
    return sum
}
func spans() {
    let tokens = UnsafeMutableBufferPointer<Token>.allocate(capacity: 4)
    var output = OutputSpan(buffer: tokens, initializedCount: 0)
    for number in 1...4 { output.append(Token(number: number)) }
    output.swapAt(0, 3)
    output[1].number *= 10
    let count = output.finalize(for: tokens)
    print(count, total(tokens.span), total(tokens.span.extracting(droppingFirst: 2)))
    tokens.deinitialize().deallocate()

    var words: [UInt16] = [1, 2, 3, 0x0504]
    var mutable = words.mutableSpan
    mutable[0] = 9
    var bytes = mutable.mutableBytes
    bytes.storeBytes(of: 7, toByteOffset: 3, as: UInt8.self)
    let raw = words.span.bytes
    print(words, raw.byteCount, raw.unsafeLoadUnaligned(fromByteOffset: 5, as: UInt16.self), raw.extracting(last: 2).unsafeLoad(as: UInt16.self), raw.byteOffsets(of: raw.extracting(2..<4))!)
    let view = raw._unsafeView(as: UInt8.self)
    print(view[7], view.isIdentical(to: view.extracting(...)))
}
spans()
