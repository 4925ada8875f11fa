// traps: resume its continuation more than once
print("waiting")
await withCheckedContinuation { (continuation: CheckedContinuation<Void, Never>) in
    continuation.resume()
    continuation.resume()
}
