fun lengths(words: List<String>): List<Int> {
    val sorted = words.sorted()
    return sorted.map { it.length }
}
