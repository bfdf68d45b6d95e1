package marked
// After each line are the expressions that its allocations, boxes and locks may be shown on.
val WORDS = listOf("alpha", "beta", "gamma", "delta")
val COUNTS = HashMap<Int, Long>()
val LOCK = Any()
var total: Long? = 1000L
var last: Double? = null

data class Item(val name: String, val price: Int)

val ITEM = Item("a", 1)

fun testObject(i: Int) { keep(Point(i, 2)) }  // «Point(i, 2)»
fun testTwoObjects(i: Int) { keepBoth(Point(i, 1), Point(i, 2)) }  // «Point(i, 1)» «Point(i, 2)»
fun testNested(i: Int) { keep(Pair(Point(i, 1), ITEM)) }  // «Point(i, 1)» «Pair(Point(i, 1), ITEM)»
fun testBoxedArgument(i: Int) { keep(i * 1000L) }  // «i * 1000L»
fun testBoxedBeside(i: Int) { keepBoth(WORDS[i and 3], i + 0.5) }  // «i + 0.5»
fun testBoxedAssigned(i: Int) { last = i * 0.5 }  // «i * 0.5»
fun testBoxedSum(i: Int) { total = total!! + i }  // «total!! + i»
fun testBoxedResult(i: Int): Double? { return i / 3.0 }  // «i / 3.0»
fun testBoxedBody(i: Int): Any = i / 7.0  // «i / 7.0»
fun testBoxedEntry(i: Int) { COUNTS[i and 3] = i + 1000L }  // «i + 1000L»
fun testVarargs(i: Int) { keepAll(i, i + 1) }  // «keepAll(i, i + 1)»
fun testTemplate(i: Int) { keep("item $i") }  // «"item $i"»
fun testLambda(i: Int) { keep({ x: Int -> x + i }) }  // «{ x: Int -> x + i }»
fun testObjectLiteral(i: Int) { keep(object : Runnable { override fun run() = keep(i) }) }  // «object : Runnable { override fun run() = keep(i) }»
fun testCopy(i: Int) { keep(ITEM.copy(price = i)) }  // «ITEM.copy(price = i)»
fun testPair(i: Int) { keep(ITEM to WORDS[i and 3]) }  // «ITEM to WORDS[i and 3]»
fun testRange(i: Int) { keep(0 until i) }  // «0 until i»
fun testArray(i: Int) { keep(IntArray(4) { it + i }) }  // «IntArray(4) { it + i }»
fun testLock(i: Int) { synchronized(LOCK) { keep(WORDS[i and 3]) } }  // «synchronized(LOCK) { keep(WORDS[i and 3]) }»
fun testInlineOwn(i: Int) {
    keep(ITEM)
    keep(wrapped(i))  // «wrapped(i)»
}
fun testInlineTwo(i: Int) {
    keep(wrapped(i))  // «wrapped(i)»
    keep(ITEM)
    keep(wrapped(i + 1))  // «wrapped(i + 1)»
}
fun testInlineMap(i: Int) {
    keep(ITEM)
    keep(WORDS.map { it })  // «WORDS.map { it }»
}
fun testInlineChain(i: Int) {
    val long = WORDS
        .filter { it.length > 4 }  // «filter { it.length > 4 }»
        .associateWith { ITEM }  // «associateWith { ITEM }»
    keep(long)
}
fun testInlineOneLine(i: Int) { keep(WORDS.filter { it.length > 4 }.map { it }) }  // «WORDS.filter { it.length > 4 }» «WORDS.filter { it.length > 4 }.map { it }» «map { it }»
fun testInLambda(i: Int) {
    twice { Point(i, it) }  // «Point(i, it)»
}
fun testInlineNested(i: Int) {
    twice {
        wrapped(i + it)  // «wrapped(i + it)»
    }
}
fun testCaptured(i: Int) {
    var count = i  // «var count = i»
    keep(Runnable { count++ })  // «{ count++ }»
}
fun testSplit(i: Int) { keep(WORDS[i and 3].split("a").first()) }  // «WORDS[i and 3].split("a")»
fun testSubstring(i: Int) { keep(WORDS[i and 3].substring(1).uppercase()) }  // «WORDS[i and 3].substring(1)» «uppercase()»
fun testBranches(i: Int) { keep(if (i and 1 == 0) Point(i, 0) else Item("b", i)) }  // «Point(i, 0)» «Item("b", i)»
fun testListOf(i: Int) { keep(listOf(ITEM, WORDS[i and 3])) }  // «listOf(ITEM, WORDS[i and 3])»

fun main() {
    for (i in 0 until 30_000) {
        testObject(i)
        testTwoObjects(i)
        testNested(i)
        testBoxedArgument(i)
        testBoxedBeside(i)
        testBoxedAssigned(i)
        testBoxedSum(i)
        testBoxedResult(i)
        testBoxedBody(i)
        testBoxedEntry(i)
        testVarargs(i)
        testTemplate(i)
        testLambda(i)
        testObjectLiteral(i)
        testCopy(i)
        testPair(i)
        testRange(i)
        testArray(i)
        testLock(i)
        testInlineOwn(i)
        testInlineTwo(i)
        testInlineMap(i)
        testInlineChain(i)
        testInlineOneLine(i)
        testInLambda(i)
        testInlineNested(i)
        testCaptured(i)
        testSplit(i)
        testSubstring(i)
        testBranches(i)
        testListOf(i)
    }
}
