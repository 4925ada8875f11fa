func fill() -> [String] {
    let buffer = UnsafeMutableBufferPointer<String>.allocate(capacity: 4)
    defer { buffer.deallocate() }
    var output = OutputSpan(buffer: buffer, initializedCount: 0)
    output.append("a")
    output.append(repeating: "b", count: 3)
    output.swapAt(0, 1)
    print(output.isFull, output.removeLast(), output.freeCapacity)
    let filled = buffer[..<output.finalize(for: buffer)]
    defer { filled.deinitialize() }
    return Array(filled)
}
print(fill())

func text() throws {
    let source = "e\u{301}x😀 and enough to be on the heap"
    let span = source.utf8Span
    var characters = span.makeCharacterIterator(), scalars = span.makeUnicodeScalarIterator()
    print(characters.next()!, characters.skipForward(by: 2), characters.previous()!, characters.currentCodeUnitOffset, String(copying: characters.prefix()))
    print(scalars.skipForward(), scalars.next()!.value, span.count, span.bytesEqual(to: source.utf8))
    let broken: [UInt8] = [0x61, 0x80]
    do { _ = try UTF8Span(validating: broken.span) } catch { print(error.kind == .unexpectedContinuationByte, error.byteOffsets) }
    var parser = UTF8.ForwardParser(), bytes = ([0xC3, 0xA9, 0xFF] as [UInt8]).makeIterator()
    if case .valid(let encoded) = parser.parseScalar(from: &bytes) { print(UTF8.decode(encoded)) }
    if case .error(let length) = parser.parseScalar(from: &bytes) { print(length) }
}
try text()

withUnsafeTemporaryAllocation(byteCount: 16, alignment: 8) { raw in
    raw.initializeMemory(as: UInt8.self, repeating: 1)
    raw[8...].storeBytes(of: 0x0403_0201, toByteOffset: 1, as: UInt32.self)
    raw[..<2].copyBytes(from: [7, 8])
    print(Array(raw), raw[8...].loadUnaligned(fromByteOffset: 1, as: UInt16.self), raw.bindMemory(to: UInt32.self).count)
}

final class Tail { deinit { print("freed", ManagedBufferPointer<Int, Double>(unsafeBufferObject: self).header) } }
do {
    var pointer = ManagedBufferPointer<Int, Double>(bufferClass: Tail.self, minimumCapacity: 3) { _, _ in 3 }
    pointer.withUnsafeMutablePointerToElements { $0.initialize(repeating: 1.5, count: 3) }
    pointer.header += 1
    print(pointer.isUniqueReference(), pointer.capacity >= 3, pointer.withUnsafeMutablePointers { Double($0.pointee) * $1[2] })
}

struct Token: ~Copyable { let id: Int; deinit { print("token", id) } }
func moves() {
    let slots = UnsafeMutablePointer<Token>.allocate(capacity: 2)
    slots.initialize(to: Token(id: 1))
    var held: Token? = Token(id: 2), other = Token(id: 3)
    (slots + 1).initialize(to: held.take()!)
    swap(&other, &slots.pointee)
    slots.deinitialize(count: 2)
    slots.deallocate()
    print(held == nil, other.id)
}
moves()
let literal: StaticBigInt = -0x1_0000_0000_0000_0002
print(literal.bitWidth, literal.signum(), literal[0], literal[1], literal[5])
