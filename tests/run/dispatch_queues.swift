// Queues, groups, semaphores, work items and sources, and a pool that grows while its threads are blocked.
import Dispatch
import Glibc

struct Refused: Error {}
final class Log: @unchecked Sendable { var numbers: [Int] = [] }

let log = Log(), serial = DispatchQueue(label: "serial")
for n in 0..<300 { serial.async { log.numbers.append(n) } }
print(serial.sync { log.numbers == Array(0..<300) }, (try? serial.sync { throw Refused() }) == nil)

let wide = DispatchQueue(label: "wide", attributes: .concurrent), group = DispatchGroup()
for n in 0..<50 {
    wide.async(group: group, flags: .barrier) { log.numbers[0] += n }
    wide.async(group: group) { _ = log.numbers[0] }
}
group.wait()
print(log.numbers[0])

// None of these can finish until all have started.
let arrived = DispatchSemaphore(value: 0), leave = DispatchSemaphore(value: 0)
for _ in 0..<12 { DispatchQueue.global().async(group: group) { arrived.signal(); leave.wait() } }
for _ in 0..<12 { arrived.wait() }
print(group.wait(timeout: .now() + .milliseconds(5)))
for _ in 0..<12 { leave.signal() }
print(group.wait(timeout: .now() + 30), arrived.wait(timeout: .now()))

let squares = UnsafeMutableBufferPointer<Int>.allocate(capacity: 100)
DispatchQueue.concurrentPerform(iterations: 100) { squares[$0] = $0 * $0 }
print(squares.reduce(0, +))

let key = DispatchSpecificKey<String>(), inner = DispatchQueue(label: "inner", attributes: .initiallyInactive, target: serial)
serial.setSpecific(key: key, value: "outer")
let item = DispatchWorkItem { print(DispatchQueue.getSpecific(key: key) ?? "none") }
inner.async(execute: item)
print(item.wait(timeout: .now() + .milliseconds(5)))
inner.activate()
item.wait()

var ends: [Int32] = [0, 0]
pipe(&ends)
let (readEnd, writeEnd) = (ends[0], ends[1])
let reader = DispatchSource.makeReadSource(fileDescriptor: readEnd, queue: serial)
reader.setEventHandler { print("readable", reader.data); reader.cancel() }
reader.setCancelHandler { arrived.signal() }
reader.resume()
let bytes = Array("hello".utf8).withUnsafeBytes { DispatchData(bytes: $0) }
DispatchIO.write(toFileDescriptor: writeEnd, data: bytes, runningHandlerOn: wide) { _, _ in leave.signal() }
arrived.wait()
leave.wait()
DispatchIO.read(fromFileDescriptor: readEnd, maxLength: 5, runningHandlerOn: serial) { data, error in
    print(String(decoding: data, as: UTF8.self), error)
    arrived.signal()
}
arrived.wait()

let timer = DispatchSource.makeTimerSource(queue: .main)
timer.schedule(deadline: .now(), repeating: .milliseconds(2))
timer.setEventHandler {
    dispatchPrecondition(condition: .onQueue(.main))
    log.numbers.append(0)
    if log.numbers.count < 303 { return }
    timer.cancel()
    DispatchQueue.main.asyncAfter(deadline: .now() + .milliseconds(2)) { print("done", log.numbers.count); exit(0) }
}
timer.resume()
dispatchMain()
