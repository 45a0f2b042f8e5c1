package dev.redlock.kotlin

import dev.redlock.LeaseLostException
import dev.redlock.LockTimeoutException
import dev.redlock.Redlock
import dev.redlock.spring.CurrentLease
import dev.redlock.spring.WithLock
import java.io.IOException
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.Job
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.emptyFlow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.flow.onEach
import kotlinx.coroutines.flow.take
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.withContext
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.Test
import org.springframework.boot.autoconfigure.EnableAutoConfiguration
import org.springframework.boot.builder.SpringApplicationBuilder

/** `@WithLock` in a Kotlin application. The build runs this with Reactor and without it. */
class AnnotatedTest {

  @EnableAutoConfiguration open class Application

  open class Orders {
    @WithLock(name = "order", key = ["#id"])
    open suspend fun <T> locked(id: String, body: suspend () -> T): T = body()

    @WithLock(name = "random", key = ["#key"])
    open suspend fun random(key: Int, body: suspend () -> Unit) = body()

    @WithLock(name = "order", key = ["#id"], onBusy = WithLock.OnBusy.SKIP)
    open suspend fun optional(id: String): String? = "ran"

    @WithLock(name = "order", key = ["#id"], waitTime = "0", fallback = "sorry")
    open suspend fun polite(id: String): String = "ran"

    open suspend fun sorry(id: String): String = "$id is busy".also { delay(1) }

    @WithLock(name = "order", key = ["#id"], waitTime = "0")
    open fun plain(id: String): Long = CurrentLease.get().token()

    @WithLock(name = "order", key = ["#id"], onBusy = WithLock.OnBusy.SKIP)
    open fun two(id: String): Flow<String?> = flowOf("first", null)

    @WithLock(name = "order", key = ["#id"], waitTime = "0")
    open fun tokens(id: String): Flow<Long> = flow {
      while (true) {
        delay(1)
        emit(CurrentLease.get().token())
      }
    }
  }

  open class Launcher {
    @WithLock(name = "x") open fun go(scope: CoroutineScope) = scope.launch {}
  }

  open class SuspendingLauncher {
    @WithLock(name = "x") open suspend fun go(scope: CoroutineScope) = scope.async { 1 }
  }

  open class SuspendingFlow {
    @WithLock(name = "x") open suspend fun go(): Flow<Int> = emptyFlow()
  }

  companion object {
    private fun start(bean: Class<*>) =
        SpringApplicationBuilder(Application::class.java, bean)
            .properties(
                "spring.main.banner-mode=off",
                "spring.main.web-application-type=none",
                "redlock.nodes=" + nodes.uris().joinToString(","),
                "redlock.max-lease-time=2s")
            .run()

    private val context = start(Orders::class.java)
    private val orders = context.getBean(Orders::class.java)
    private val redlock = context.getBean(Redlock::class.java)
  }

  @Test
  fun aSuspendingMethodHoldsTheLockOnEveryThreadUntilItReturns() = test {
    val token =
        orders.locked("1") {
          val token = CurrentLease.get().token()
          delay(10)
          withContext(Dispatchers.IO) {
            assertThat(isFree("order:1")).isFalse()
            assertThat(CurrentLease.get().token()).isEqualTo(token)
            assertThat(orders.plain("1")).isEqualTo(token)
          }
          assertThat(orders.optional("1")).isEqualTo("ran")
          assertThat(redlock.lock("order:1").withLockOrNull { it.token() }).isEqualTo(token)
          token
        }

    assertThat(isFree("order:1")).isTrue()
    assertThat(orders.plain("1")).isGreaterThan(token)
  }

  @Test
  fun aMethodReentersASuspendingWithLock() = test {
    redlock.lock("order:2").withLock { lease ->
      delay(1)
      assertThat(orders.locked("2") { CurrentLease.get() }).isSameAs(lease)
    }
  }

  @Test
  fun aWaitSuspendsAndABusyLockSkipsOrFallsBack() = test {
    val holder = rival.lock("order:3").acquire()
    assertThat(orders.optional("3")).isNull()
    assertThat(orders.polite("3")).isEqualTo("3 is busy")
    assertThat(failureOf { orders.tokens("3").toList() })
        .isInstanceOf(LockTimeoutException::class.java)

    val waiter = async { orders.locked("3") { "ran" } }

    // This runs on the waiter's thread.
    until { redlock.waiterCount() == 1 }
    holder.close()
    assertThat(waiter.await()).isEqualTo("ran")
  }

  @Test
  fun aFailureReleasesAndALossCancels() = test {
    assertThat(failureOf { orders.locked("4") { throw IOException("own") } })
        .isInstanceOf(IOException::class.java)
    assertThat(isFree("order:4")).isTrue()

    val ended = Job()
    val loss = failureOf {
      orders.locked("4") {
        try {
          rival.revoke("order:4")
          awaitCancellation()
        } finally {
          ended.complete()
        }
      }
    }

    assertThat(loss).isInstanceOf(LeaseLostException::class.java)
    ended.join()
  }

  @Test
  fun aCancelledMethodKeepsTheLockUntilItHasEnded() = test {
    val started = Job()
    val mayEnd = Job()
    val job = launch {
      orders.locked("5") {
        started.complete()
        withContext(NonCancellable) { mayEnd.join() }
      }
    }
    started.join()

    job.cancel()

    delay(200)
    assertThat(isFree("order:5")).isFalse()
    mayEnd.complete()
    until { isFree("order:5") }
  }

  @Test
  fun aFlowHoldsTheLockForEachCollection() = test {
    val tokens = orders.tokens("6")
    assertThat(isFree("order:6")).isTrue()

    val first = tokens.take(3).toList()
    until { isFree("order:6") }

    assertThat(first).hasSize(3).containsOnly(first[0])
    assertThat(tokens.take(1).toList()[0]).isGreaterThan(first[0])
  }

  @Test
  fun aFlowHoldsTheLockWhileItsLastValueIsHandled() = test {
    val values =
        orders
            .two("7")
            .onEach {
              delay(100)
              assertThat(isFree("order:7")).isFalse()
            }
            .toList()

    assertThat(values).containsExactly("first", null)
    assertThat(isFree("order:7")).isTrue()
  }

  @Test
  fun randomlyCancelledCallsLeaveNothingHeldAndNeverOverlap() = test {
    cancelAtRandom(2000, redlock) { key, body -> orders.random(key, body) }
  }

  @Test
  fun workThatWouldOutliveTheLockFailsTheStart() {
    mapOf(
            Launcher::class to "Job",
            SuspendingLauncher::class to "Deferred",
            SuspendingFlow::class to "Flow")
        .forEach { (bean, type) ->
          assertThatThrownBy { start(bean.java) }
              .hasStackTraceContaining("$type would run after the release")
        }
  }
}
