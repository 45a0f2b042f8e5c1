package dev.redlock.kinds;

import dev.redlock.Deployment;
import dev.redlock.Redlock;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Three nodes for each test class, and two new clients for each test. */
abstract class TwoClients {

  @RegisterExtension static final Deployment deployment = new Deployment(3);

  Redlock a;
  Redlock b;

  @BeforeEach
  void connect() {
    a = deployment.client();
    b = deployment.client();
  }
}
