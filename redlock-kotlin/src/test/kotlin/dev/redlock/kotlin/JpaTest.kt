package dev.redlock.kotlin

import com.github.benmanes.caffeine.jcache.spi.CaffeineCachingProvider
import dev.redlock.spring.WithLock
import jakarta.persistence.Cacheable
import jakarta.persistence.Entity
import jakarta.persistence.EntityManagerFactory
import jakarta.persistence.Id
import java.util.UUID
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.single
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.params.ParameterizedTest
import org.junit.jupiter.params.provider.EnumSource
import org.springframework.boot.autoconfigure.EnableAutoConfiguration
import org.springframework.boot.builder.SpringApplicationBuilder
import org.springframework.jdbc.core.JdbcTemplate
import org.springframework.orm.jpa.EntityManagerHolder
import org.springframework.orm.jpa.SharedEntityManagerCreator
import org.springframework.transaction.IllegalTransactionStateException
import org.springframework.transaction.TransactionDefinition
import org.springframework.transaction.support.TransactionSynchronizationManager
import org.springframework.transaction.support.TransactionTemplate

@Entity @Cacheable open class Account(@Id open var id: String = "", open var credit: Int = 0)

/** Suspending methods and flows that read through JPA, after another instance has written. */
class JpaTest {

  @EnableAutoConfiguration open class Application

  open class Accounts {
    @WithLock(name = "account", key = ["#id"])
    open suspend fun suspending(id: String, body: suspend () -> Int): Int = body()

    @WithLock(name = "account", key = ["#id"])
    open fun flowing(id: String, body: suspend () -> Int): Flow<Int> = flow { emit(body()) }
  }

  enum class Form {
    SUSPEND,
    FLOW,
  }

  companion object {
    private val context =
        SpringApplicationBuilder(Application::class.java, Accounts::class.java)
            .properties(
                "spring.main.banner-mode=off",
                "spring.main.web-application-type=none",
                "spring.jpa.properties.hibernate.cache.region.factory_class=jcache",
                "spring.jpa.properties.hibernate.javax.cache.missing_cache_strategy=create",
                "spring.jpa.properties.hibernate.javax.cache.provider=" +
                    CaffeineCachingProvider::class.java.name,
                "redlock.nodes=" + nodes.uris().joinToString(","),
                "redlock.max-lease-time=2s")
            .run("--spring.autoconfigure.exclude=")
    private val accounts = context.getBean(Accounts::class.java)
    private val factory = context.getBean(EntityManagerFactory::class.java)
    private val entities = SharedEntityManagerCreator.createSharedEntityManager(factory)
    private val transaction = context.getBean(TransactionTemplate::class.java)
    private val jdbc = context.getBean(JdbcTemplate::class.java)
  }

  private val id = UUID.randomUUID().toString()

  init {
    transaction.executeWithoutResult { entities.persist(Account(id)) }
  }

  private fun credit() = entities.find(Account::class.java, id).credit

  private fun anotherInstanceWrites() =
      jdbc.update("UPDATE account SET credit = 7 WHERE id = ?", id)

  private fun locked(form: Form, body: suspend () -> Int) = runBlocking {
    when (form) {
      Form.SUSPEND -> accounts.suspending(id, body)
      Form.FLOW -> accounts.flowing(id, body).single()
    }
  }

  @ParameterizedTest
  @EnumSource
  fun theSecondLevelCacheIsBypassedOnEveryThread(form: Form) {
    anotherInstanceWrites()
    assertThat(credit()).describedAs("cached").isZero()

    assertThat(locked(form) { withContext(Dispatchers.IO) { credit() } }).isEqualTo(7)
  }

  /** The session is bound as open-in-view binds it. */
  @ParameterizedTest
  @EnumSource
  fun theSessionOfACallerInRunBlockingIsMadeFresh(form: Form) {
    for (readFirst in listOf(true, false)) {
      factory.createEntityManager().use { session ->
        TransactionSynchronizationManager.bindResource(factory, EntityManagerHolder(session))
        try {
          if (readFirst) credit()
          jdbc.update("UPDATE account SET credit = credit + 1 WHERE id = ?", id)

          val seen =
              locked(form) {
                delay(1)
                credit()
              }

          assertThat(seen).isEqualTo(if (readFirst) 1 else 2)
        } finally {
          TransactionSynchronizationManager.unbindResource(factory)
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  fun theTransactionOfACallerInRunBlockingKeepsTheLockAndReentersIt(form: Form) {
    transaction.executeWithoutResult {
      repeat(2) {
        locked(form) { entities.find(Account::class.java, id).credit++ }
        assertThat(isFree("account:$id")).isFalse()
      }
    }

    assertThat(isFree("account:$id")).isTrue()
    assertThat(credit()).isEqualTo(2)
  }

  @ParameterizedTest
  @EnumSource
  fun theOldSnapshotOfACallerInRunBlockingIsRefused(form: Form) {
    val repeatable = TransactionTemplate(transaction.transactionManager!!)
    repeatable.isolationLevel = TransactionDefinition.ISOLATION_REPEATABLE_READ

    assertThatThrownBy { repeatable.execute { credit() + locked(form) { credit() } } }
        .isInstanceOf(IllegalTransactionStateException::class.java)
  }
}
