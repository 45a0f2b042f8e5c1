package dev.redlock;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Remembers each time that a node stopped voting. */
final class NodeChanges implements LockListener {
  private final List<NodeStatus> dropouts = new CopyOnWriteArrayList<>();
  private volatile boolean recording;

  @Override
  public void onNodeChanged(NodeStatus node) {
    if (recording && node.state() != NodeStatus.State.VOTING) {
      dropouts.add(node);
    }
  }

  void startRecording() {
    dropouts.clear();
    recording = true;
  }

  List<NodeStatus> dropouts() {
    return dropouts;
  }
}
