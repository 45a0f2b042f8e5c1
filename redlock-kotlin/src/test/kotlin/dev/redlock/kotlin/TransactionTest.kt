package dev.redlock.kotlin

import dev.redlock.spring.WithLock
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.flow.toList
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.springframework.boot.autoconfigure.EnableAutoConfiguration
import org.springframework.boot.builder.SpringApplicationBuilder
import org.springframework.transaction.TransactionDefinition
import org.springframework.transaction.annotation.EnableTransactionManagement
import org.springframework.transaction.annotation.Transactional
import org.springframework.transaction.reactive.AbstractReactiveTransactionManager
import org.springframework.transaction.reactive.GenericReactiveTransaction
import org.springframework.transaction.reactive.TransactionSynchronizationManager
import reactor.core.publisher.Mono

/** `@WithLock` inside the reactive transaction of a suspending caller. */
class TransactionTest {

  @EnableAutoConfiguration @EnableTransactionManagement open class Application

  class Manager : AbstractReactiveTransactionManager() {
    override fun doGetTransaction(manager: TransactionSynchronizationManager) = Any()

    override fun doBegin(
        manager: TransactionSynchronizationManager,
        transaction: Any,
        definition: TransactionDefinition,
    ): Mono<Void> = Mono.empty()

    override fun doCommit(
        manager: TransactionSynchronizationManager,
        status: GenericReactiveTransaction,
    ): Mono<Void> = Mono.empty()

    override fun doRollback(
        manager: TransactionSynchronizationManager,
        status: GenericReactiveTransaction,
    ): Mono<Void> = Mono.empty()
  }

  open class Shop {
    @Transactional open suspend fun checkout(body: suspend () -> Unit) = body()

    @WithLock(name = "stock", waitTime = "0") open suspend fun take(): String = "taken"

    @WithLock(name = "list", onBusy = WithLock.OnBusy.SKIP)
    open fun list(): Flow<Int> = flowOf(1, 2)
  }

  @Test
  fun suspendingMethodsAndFlowsKeepTheirLocksUntilTheTransactionEnds() = test {
    SpringApplicationBuilder(Application::class.java, Manager::class.java, Shop::class.java)
        .properties(
            "spring.main.banner-mode=off",
            "spring.main.web-application-type=none",
            "redlock.nodes=" + nodes.uris().joinToString(","),
            "redlock.max-lease-time=2s")
        .run()
        .use { context ->
          val shop = context.getBean(Shop::class.java)
          val holder = rival.lock("list").acquire()
          shop.checkout {
            assertThat(shop.list().toList()).isEmpty()
            holder.close()
            repeat(2) {
              assertThat(shop.take()).isEqualTo("taken")
              assertThat(shop.list().toList()).containsExactly(1, 2)
              assertThat(listOf("stock", "list").filter(::isFree)).isEmpty()
            }
          }
          assertThat(listOf("stock", "list").filter(::isFree)).hasSize(2)
        }
  }
}
