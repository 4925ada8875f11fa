// Counts the words of a short text and prints the commonest.
let text = "the swift is a bird that sleeps on the wing and the swift eats on the wing"

var counts: [Substring: Int] = [:]
for word in text.split(separator: " ") {
    counts[word, default: 0] += 1
}

let ranked = counts.sorted { ($1.value, $0.key) < ($0.value, $1.key) }
for (word, count) in ranked.prefix(4) {
    print("\(word): \(count)")
}
