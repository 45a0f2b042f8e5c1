/** Micrometer meters and observations for a Redlock client. */
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"}) // Named by manifest.
module dev.redlock.micrometer {
  requires transitive dev.redlock;
  requires static dev.redlock.jdbc;
  requires transitive micrometer.core;
  requires transitive micrometer.observation;

  exports dev.redlock.micrometer;
}
