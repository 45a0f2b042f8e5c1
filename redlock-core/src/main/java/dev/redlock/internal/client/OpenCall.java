package dev.redlock.internal.client;

import dev.redlock.internal.runtime.Request;
import org.jspecify.annotations.Nullable;

/** A waiting call or a lease: what must be told if the client fails. */
abstract class OpenCall extends Request {

  // The links of OpenCalls, which belong to the steps.
  @Nullable OpenCall older;
  @Nullable OpenCall newer;
  boolean listed;
}
