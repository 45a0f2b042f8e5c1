package dev.redlock.kotlin

import dev.redlock.Lease
import dev.redlock.LeaseLostException
import dev.redlock.LockTimeoutException
import java.io.IOException
import java.util.concurrent.CompletableFuture
import kotlin.coroutines.Continuation
import kotlin.coroutines.EmptyCoroutineContext
import kotlin.coroutines.startCoroutine
import kotlin.time.Duration
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.Job
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.delay
import kotlinx.coroutines.future.await
import kotlinx.coroutines.launch
import kotlinx.coroutines.withContext
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test

class LocksTest {
  companion object {
    private val redlock = client()
  }

  @Test
  fun theBlockAndItsChildrenRunUnderTheLock() = test {
    var freeInChild = true

    val lease =
        redlock.lock("children").withLock(PATIENCE) { lease ->
          launch(Dispatchers.IO) {
            delay(50)
            assertThat(currentLease()).isSameAs(lease)
            freeInChild = isFree("children")
          }
          lease
        }

    assertThat(freeInChild).isFalse()
    assertThat(lease.isValid).isFalse()
    assertThat(isFree("children")).isTrue()
    assertThat(failureOf { currentLease() }).hasMessageContaining("inside no withLock")
  }

  @Test
  fun aFailureReleases() = test {
    val failure = failureOf { redlock.lock("failure").withLock { throw IOException("own") } }

    assertThat(failure).isInstanceOf(IOException::class.java)
    assertThat(isFree("failure")).isTrue()
  }

  @Test
  fun onlyThisLockBeingBusyIsASkip() = test {
    val busy = redlock.lock("busy")
    rival.lock("busy").acquire().use {
      assertThat(busy.withLockOrNull { "ran" }).isNull()
      assertThat(
              failureOf { redlock.lock("free").withLockOrNull { busy.withLock(Duration.ZERO) {} } })
          .isInstanceOf(LockTimeoutException::class.java)
    }
  }

  @Test
  fun aLossCancelsTheBlockButNotItsCaller() = test {
    val failure = failureOf {
      redlock.lock("loss").withLock {
        rival.revoke("loss")
        awaitCancellation()
      }
    }

    assertThat(failure).isInstanceOf(LeaseLostException::class.java)
  }

  @Test
  fun aCancelledBlockKeepsTheLockUntilItHasEnded() = test {
    val started = Job()
    val mayEnd = Job()
    val job = launch {
      redlock.lock("cleanup").withLock {
        started.complete()
        withContext(NonCancellable) { mayEnd.join() }
      }
    }
    started.join()

    job.cancel()

    delay(200)
    assertThat(isFree("cleanup")).isFalse()
    mayEnd.complete()
    job.join()
    assertThat(isFree("cleanup")).isTrue()
  }

  @Test
  fun childrenReenterOneAtATimeInEveryForm() = test {
    val lock = redlock.lock("nested")
    var count = 0

    lock.withLock { outer ->
      assertThat(withContext(Dispatchers.IO) { lock.tryWithLock<Lease, Nothing> { it } })
          .containsSame(outer)
      repeat(20) {
        launch(Dispatchers.Default) {
          lock.withLock(PATIENCE) { inner ->
            assertThat(inner).isSameAs(outer)
            count = count.also { delay(2) } + 1
          }
        }
      }
    }

    assertThat(count).isEqualTo(20)
  }

  @Test
  fun anotherCoroutineOnTheSameThreadDoesNotReenter() = test {
    val lock = redlock.lock("neighbour")
    val started = Job()
    val answer = CompletableDeferred<String?>()
    launch {
      started.join()
      answer.complete(lock.withLockOrNull { "entered" })
    }

    lock.withLock {
      started.complete()
      assertThat(answer.await()).isNull()
    }
  }

  @Test
  fun aCoroutineWithoutADispatcherReenters() = test {
    val lock = redlock.lock("main")
    val result = CompletableFuture<Result<String?>>()
    val main = suspend {
      lock.withLock {
        delay(1)
        lock.withLockOrNull { "entered" }
      }
    }

    main.startCoroutine(Continuation(EmptyCoroutineContext) { result.complete(it) })

    assertThat(result.await().getOrThrow()).isEqualTo("entered")
  }

  @Test
  fun tenThousandRandomlyCancelledCallsLeaveNothingHeldAndNeverOverlap() = test {
    cancelAtRandom(10_000, redlock) { key, body -> redlock.lock("random:$key").withLock { body() } }
  }
}
