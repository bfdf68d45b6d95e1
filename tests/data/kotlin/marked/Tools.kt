package marked

@JvmField var sink: Any? = null

class Point(val x: Int, val y: Int) {
    operator fun plus(other: Point) = Point(x + other.x, y + other.y)
}

fun keep(value: Any?) { sink = value }

fun keepBoth(first: Any?, second: Any?) { sink = first; sink = second }

fun keepAll(vararg values: Int) { sink = values }

inline fun wrapped(i: Int): Point = Point(i, 1)

inline fun <T> twice(block: (Int) -> T) { keep(block(0)); keep(block(1)) }
