package dev.redlock.kotlin

import dev.redlock.Redlock
import dev.redlock.testkit.RedisNodes
import java.util.concurrent.atomic.AtomicInteger
import java.util.concurrent.atomic.AtomicIntegerArray
import kotlin.random.Random
import kotlin.time.Duration.Companion.seconds
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.delay
import kotlinx.coroutines.isActive
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeout
import kotlinx.coroutines.withTimeoutOrNull
import org.assertj.core.api.Assertions.assertThat

val PATIENCE = 60.seconds

/** The test kit ends them at exit. */
val nodes: RedisNodes = RedisNodes.start(3)

fun client(): Redlock =
    Redlock.builder().nodes(nodes.uris()).maxLeaseTime(java.time.Duration.ofSeconds(2)).build()

/** Another instance of the application. */
val rival = client()

fun isFree(name: String) = rival.lock(name).tryAcquire().map { it.release() }.isPresent

fun test(body: suspend CoroutineScope.() -> Unit) = runBlocking { withTimeout(PATIENCE * 2, body) }

suspend fun until(condition: () -> Boolean) =
    withTimeout(PATIENCE) { while (!condition()) delay(10) }

suspend fun failureOf(body: suspend () -> Any?) = runCatching { body() }.exceptionOrNull()

/** Cancels [calls] calls of [locked] at random moments. Their work goes on for a while after it. */
suspend fun cancelAtRandom(
    calls: Int,
    client: Redlock,
    locked: suspend (key: Int, body: suspend () -> Unit) -> Unit,
) {
  val inside = AtomicIntegerArray(16)
  val overlaps = AtomicInteger()
  val ran = AtomicInteger()
  val cancelledWhileRunning = AtomicInteger()
  val body: suspend (Int, Long) -> Unit = { key, millis ->
    ran.incrementAndGet()
    overlaps.addAndGet(inside.getAndIncrement(key))
    try {
      delay(millis)
    } finally {
      if (!currentCoroutineContext().isActive) cancelledWhileRunning.incrementAndGet()
      withContext(NonCancellable) { delay(1) }
      inside.decrementAndGet(key)
    }
  }
  coroutineScope {
    repeat(40) { seed ->
      launch(Dispatchers.Default) {
        val random = Random(seed)
        repeat(calls / 40) {
          val key = random.nextInt(inside.length())
          val millis = random.nextLong(3)
          withTimeoutOrNull(1 + random.nextLong(1L shl random.nextInt(7))) {
            locked(key) { body(key, millis) }
          }
        }
      }
    }
  }
  until { client.activity().leases().isEmpty() && client.waiterCount() == 0 }
  until { (0 until inside.length()).all { isFree("random:$it") } }
  assertThat(overlaps).hasValue(0)
  assertThat(ran.get()).isBetween(1, calls - 1)
  assertThat(cancelledWhileRunning).hasPositiveValue()
}
