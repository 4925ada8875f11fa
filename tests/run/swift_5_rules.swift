// Before Swift 6, a trailing closure goes to the last parameter that it fits, and `#file` is a path.
func which(first: (() -> Void)? = nil, second: (() -> Void)? = nil) -> String { first != nil ? "first" : "second" }
print(which {}, which(first: {}), which {} second: {})
print(#file == #fileID, #file == #filePath)
