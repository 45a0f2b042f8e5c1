/** Coroutines under a distributed lock. */
module dev.redlock.kotlin {
  requires transitive dev.redlock;
  requires transitive kotlin.stdlib;
  requires transitive kotlinx.coroutines.core;

  exports dev.redlock.kotlin;
}
