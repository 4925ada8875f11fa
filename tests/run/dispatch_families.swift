// Groups, work items, suspension, sources, data and times.
import Dispatch
import Glibc

let queue = DispatchQueue(label: "work", qos: .utility), signal = DispatchSemaphore(value: 0)
let group = DispatchGroup()
group.enter()
group.notify(queue: queue) { print("notified"); signal.signal() }
print(group.wait(timeout: .now() + .milliseconds(1)), queue.qos.qosClass, DispatchQoS(qosClass: .background, relativePriority: -1) == .background)
group.leave()
signal.wait()

let item = DispatchWorkItem(flags: [.inheritQoS, .barrier]) { dispatchPrecondition(condition: .notOnQueue(.main)); print("item") }
let child = DispatchQueue(label: "child", attributes: .initiallyInactive)
child.setTarget(queue: queue)
queue.suspend()
child.async(execute: item)
child.activate()
print(item.wait(timeout: .now() + .milliseconds(5)))
queue.resume()
item.wait()
let cancelled = DispatchWorkItem { print("ran") }
cancelled.cancel()
cancelled.perform()
print(cancelled.isCancelled)

let adder = DispatchSource.makeUserDataAddSource(queue: queue), merger = DispatchSource.makeUserDataOrSource(queue: queue), replacer = DispatchSource.makeUserDataReplaceSource(queue: queue)
for value: UInt in [1, 5] { adder.add(data: value); merger.or(data: value); replacer.replace(data: value) }
for source in [adder, merger, replacer] as [any DispatchSourceProtocol] {
    source.setEventHandler { print(source.data); source.cancel() }
    source.setCancelHandler { signal.signal() }
    source.activate()
    signal.wait()
    print(source.isCancelled)
}

var ends: [Int32] = [0, 0]
pipe(&ends)
let writer = DispatchSource.makeWriteSource(fileDescriptor: ends[1], queue: queue)
writer.setRegistrationHandler { print("registered", writer.handle == UInt(ends[1])) }
writer.setEventHandler { write(ends[1], "hello", 5); writer.cancel() }
writer.setCancelHandler { close(ends[1]); signal.signal() }
writer.activate()
signal.wait()
let channel = DispatchIO(type: .stream, fileDescriptor: ends[0], queue: queue) { print("closed", $0); signal.signal() }
nonisolated(unsafe) var received = DispatchData.empty
channel.read(offset: 0, length: 100, queue: queue) { isDone, data, _ in
    data.map { received.append($0) }
    if isDone { channel.close() }
}
signal.wait()
print(String(decoding: received, as: UTF8.self), Array(received.subdata(in: 1..<3)), received[4])

let timer = DispatchSource.makeTimerSource(queue: queue), start = DispatchTime.now()
nonisolated(unsafe) var ticks = 0
timer.schedule(deadline: start, repeating: .milliseconds(1))
timer.setEventHandler {
    ticks += 1
    if ticks == 3 { timer.cancel(); signal.signal() }
}
timer.activate()
signal.wait()
print(DispatchTime.now().uptimeNanoseconds - start.uptimeNanoseconds >= 2_000_000, (start + 1.5).uptimeNanoseconds - start.uptimeNanoseconds, DispatchTimeInterval.seconds(1) == .milliseconds(1000), start + .never == .distantFuture)
