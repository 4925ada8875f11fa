// The runtime's half of String. Text is passed as a string's two words and a range of byte offsets, and each
// `target` is the address of a string to append to.

internal typealias _TextObject = Builtin.TaggedObject

@_semantics("leaf") @_extern(c, "apus_string_append")
internal func _runtimeAppend(_ target: Builtin.RawPointer, _ low: UInt64, _ object: _TextObject)
@_semantics("leaf") @_extern(c, "apus_string_append_slice")
internal func _runtimeAppendSlice(_ target: Builtin.RawPointer, _ low: UInt64, _ object: _TextObject, _ start: Int, _ end: Int)
/// Returns whether the bytes were valid. Invalid ones become U+FFFD.
@_semantics("leaf") @_extern(c, "apus_string_append_bytes")
internal func _runtimeAppendBytes(_ target: Builtin.RawPointer, _ bytes: Builtin.RawPointer, _ count: Int) -> Bool
@_semantics("leaf") @_extern(c, "apus_string_append_repeated")
internal func _runtimeAppendRepeated(_ target: Builtin.RawPointer, _ low: UInt64, _ object: _TextObject, _ count: Int)
@_semantics("leaf") @_extern(c, "apus_string_append_cased")
internal func _runtimeAppendCased(
  _ target: Builtin.RawPointer, _ low: UInt64, _ object: _TextObject, _ start: Int, _ end: Int, _ upper: Bool)
@_semantics("leaf") @_extern(c, "apus_string_append_quoted")
internal func _runtimeAppendQuoted(_ target: Builtin.RawPointer, _ low: UInt64, _ object: _TextObject)
@_semantics("leaf") @_extern(c, "apus_string_append_escaped")
internal func _runtimeAppendEscaped(_ target: Builtin.RawPointer, _ scalar: UInt32, _ asASCII: Bool)
@_semantics("leaf") @_extern(c, "apus_string_reserve")
internal func _runtimeReserve(_ target: Builtin.RawPointer, _ capacity: Int)
@_semantics("leaf") @_extern(c, "apus_string_replace")
internal func _runtimeReplace(_ target: Builtin.RawPointer, _ start: Int, _ end: Int, _ low: UInt64, _ object: _TextObject)

/// Negative, zero or positive, by the order of normalized scalars.
@_semantics("leaf") @_extern(c, "apus_string_compare")
internal func _runtimeCompare(_ low: UInt64, _ object: _TextObject, _ otherLow: UInt64, _ other: _TextObject) -> Int
@_semantics("leaf") @_extern(c, "apus_string_equal")
internal func _runtimeEqual(_ low: UInt64, _ object: _TextObject, _ otherLow: UInt64, _ other: _TextObject) -> Bool
@_semantics("leaf") @_extern(c, "apus_string_compare_slices")
internal func _runtimeCompareSlices(
  _ low: UInt64, _ object: _TextObject, _ start: Int, _ end: Int,
  _ otherLow: UInt64, _ other: _TextObject, _ otherStart: Int, _ otherEnd: Int
) -> Int
@_semantics("leaf") @_extern(c, "apus_string_hash")
internal func _runtimeHash(_ low: UInt64, _ object: _TextObject, _ start: Int, _ end: Int, _ state: UInt64, _ key: UInt64) -> UInt64

/// The end of the character that starts at `start`.
@_semantics("leaf") @_extern(c, "apus_character_end")
internal func _runtimeCharacterEnd(_ low: UInt64, _ object: _TextObject, _ start: Int, _ end: Int) -> Int
/// The start of the character that holds the byte at `offset`.
@_semantics("leaf") @_extern(c, "apus_character_start")
internal func _runtimeCharacterStart(_ low: UInt64, _ object: _TextObject, _ start: Int, _ end: Int, _ offset: Int) -> Int
@_semantics("leaf") @_extern(c, "apus_character_count")
internal func _runtimeCharacterCount(_ low: UInt64, _ object: _TextObject, _ start: Int, _ end: Int) -> Int
/// The offset `count` characters after `start` or, when negative, before `end`; -1 if there are too few.
@_semantics("leaf") @_extern(c, "apus_character_skip")
internal func _runtimeCharacterSkip(_ low: UInt64, _ object: _TextObject, _ start: Int, _ end: Int, _ count: Int) -> Int
/// The start of the first character that equals the other string, or `end`.
@_semantics("leaf") @_extern(c, "apus_character_find")
internal func _runtimeCharacterFind(
  _ low: UInt64, _ object: _TextObject, _ start: Int, _ end: Int, _ otherLow: UInt64, _ other: _TextObject
) -> Int
@_semantics("leaf") @_extern(c, "apus_string_unit_count")
internal func _runtimeUnitCount(_ low: UInt64, _ object: _TextObject, _ start: Int, _ end: Int, _ inUTF16: Bool) -> Int
/// Passes most of the number of units at `count`, leaves the rest there, and gives the new offset.
@_semantics("leaf") @_extern(c, "apus_string_skip_units")
internal func _runtimeSkipUnits(_ low: UInt64, _ object: _TextObject, _ start: Int, _ end: Int, _ count: Builtin.RawPointer, _ inUTF16: Bool) -> Int
@_semantics("leaf") @_extern(c, "apus_string_append_normalized")
internal func _runtimeAppendNormalized(_ target: Builtin.RawPointer, _ low: UInt64, _ object: _TextObject)

@_semantics("leaf") @_extern(c, "apus_string_append_integer")
internal func _runtimeAppendInteger(
  _ target: Builtin.RawPointer, _ magnitude: UInt64, _ isNegative: Bool, _ radix: Int, _ uppercase: Bool)
@_semantics("leaf") @_extern(c, "apus_string_append_words")
internal func _runtimeAppendWords(
  _ target: Builtin.RawPointer, _ words: Builtin.RawPointer, _ count: Int, _ isNegative: Bool, _ radix: Int, _ uppercase: Bool)
@_semantics("leaf") @_extern(c, "apus_string_append_float")
internal func _runtimeAppendFloat(_ target: Builtin.RawPointer, _ bits: UInt64, _ width: Int, _ debug: Bool)
@_semantics("leaf") @_extern(c, "apus_parse_float")
internal func _runtimeParseFloat(
  _ bits: Builtin.RawPointer, _ low: UInt64, _ object: _TextObject, _ start: Int, _ end: Int, _ width: Int
) -> Bool

@_semantics("leaf") @_extern(c, "apus_c_string_length")
internal func _cStringLength(_ start: Builtin.RawPointer) -> Int
