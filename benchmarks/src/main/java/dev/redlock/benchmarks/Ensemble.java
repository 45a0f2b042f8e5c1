package dev.redlock.benchmarks;

import dev.redlock.testkit.ChildProcess;
import dev.redlock.testkit.Programs;
import dev.redlock.testkit.ReservedPort;
import dev.redlock.testkit.TempFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Three ZooKeeper servers or three etcd members, which write their logs to disk as they must. */
final class Ensemble implements AutoCloseable {
  private static final int SIZE = 3;
  private static final String HOST = "127.0.0.1";

  private final TempFolder folder = TempFolder.create();
  private final List<ReservedPort> ports = new ArrayList<>();
  private final List<ChildProcess> members = new ArrayList<>();
  private final List<String> uris = new ArrayList<>();

  private Ensemble() {}

  static Ensemble zooKeeper() throws IOException {
    Ensemble ensemble = new Ensemble();
    String servers =
        IntStream.range(0, SIZE)
            .mapToObj(i ->
                "server." + (i + 1) + "=" + ensemble.newAddress() + ":" + ensemble.newPort() + "\n")
            .collect(Collectors.joining());
    for (int i = 1; i <= SIZE; i++) {
      Path data = Files.createDirectory(ensemble.folder.path().resolve("server" + i));
      Files.writeString(data.resolve("myid"), Integer.toString(i));
      int port = ensemble.newPort();
      // The limits are long, as the servers are stopped while other subjects run.
      String settings =
          String.join(
              "\n",
              "tickTime=2000",
              "initLimit=1800",
              "syncLimit=1800",
              "maxSessionTimeout=3600000",
              "admin.enableServer=false",
              "clientPortAddress=" + HOST,
              "clientPort=" + port,
              "dataDir=" + data,
              servers);
      Path file = Files.writeString(data.resolve("zoo.cfg"), settings);
      ensemble.add(
          HOST + ":" + port,
          Jvm.java(
              List.of("-Xmx512m", "-Dorg.slf4j.simpleLogger.defaultLogLevel=error"),
              "org.apache.zookeeper.server.quorum.QuorumPeerMain",
              file.toString()));
    }
    return ensemble;
  }

  static Ensemble etcd() {
    Path program =
        Programs.find("etcd")
            .orElseThrow(
                () -> new IllegalStateException("Found no etcd; scripts/bench fetches it"));
    Ensemble ensemble = new Ensemble();
    List<String> peers =
        Stream.generate(() -> "http://" + ensemble.newAddress()).limit(SIZE).toList();
    String cluster =
        IntStream.range(0, SIZE)
            .mapToObj(i -> "m" + i + "=" + peers.get(i))
            .collect(Collectors.joining(","));
    for (int i = 0; i < SIZE; i++) {
      String uri = "http://" + ensemble.newAddress();
      ensemble.add(
          uri,
          new ProcessBuilder(
              program.toString(),
              "--name=m" + i,
              "--data-dir=" + ensemble.folder.path().resolve("m" + i),
              "--listen-client-urls=" + uri,
              "--advertise-client-urls=" + uri,
              "--listen-peer-urls=" + peers.get(i),
              "--initial-advertise-peer-urls=" + peers.get(i),
              "--initial-cluster=" + cluster,
              "--logger=zap",
              "--log-level=fatal"));
    }
    return ensemble;
  }

  List<String> uris() {
    return uris;
  }

  List<ChildProcess> members() {
    return members;
  }

  private void add(String uri, ProcessBuilder command) {
    uris.add(uri);
    members.add(
        ChildProcess.start(
            command
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT)));
  }

  private String newAddress() {
    return HOST + ":" + newPort();
  }

  private int newPort() {
    ReservedPort port = ReservedPort.reserve();
    ports.add(port);
    return port.number();
  }

  @Override
  public void close() {
    members.forEach(ChildProcess::close);
    ports.forEach(ReservedPort::close);
    folder.close();
  }
}
