package dev.redlock.internal.runtime;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one logger. Healthy use logs nothing, and so never starts the logging framework. */
public final class Log {

  /** Named {@code dev.redlock}. */
  public static final Logger LOG = LoggerFactory.getLogger("dev.redlock");

  private Log() {}
}
