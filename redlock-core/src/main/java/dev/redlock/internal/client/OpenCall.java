package dev.redlock.internal.client;

import org.jspecify.annotations.Nullable;

/** A waiting call or a lease, as an entry of {@link OpenCalls}. */
abstract class OpenCall {

  // The links of the list, which belong to the steps.
  @Nullable OpenCall older;
  @Nullable OpenCall newer;
  boolean listed;
}
