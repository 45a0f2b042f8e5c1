/** A Mono or a Flux under a distributed lock. */
// Reactor names its module in its manifest, and the starter is built after this module.
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic", "module"})
module dev.redlock.reactor {
  requires transitive dev.redlock;
  requires transitive org.reactivestreams;
  requires transitive reactor.core;

  exports dev.redlock.reactor;
  exports dev.redlock.reactor.internal to
      dev.redlock.spring;
}
