package dev.redlock.cli.process;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Finds the processes that a command has started. One search takes time in proportion to the number
 * of processes on the host.
 *
 * <p>The command must stay in the caller's process group to keep the terminal, so the group does
 * not identify it. Following parents misses orphans. So a process belongs to the command if its
 * parent was once seen to, or if it has inherited the marker, a variable unique to this run.
 */
final class ProcessSearch {
  private static final int MOST_LISTINGS = 3;

  /** A process of the command. The handle has a start time, so a reused id is never signalled. */
  record Member(ProcessHandle handle, long startTime) {}

  private final String marker;
  private volatile long since;

  /** Parents come before their children. Any thread may read it during a search. */
  private final Queue<Member> members = new ConcurrentLinkedQueue<>();

  private volatile boolean rootIsNew;

  /** No process joins the command after its start, so each is examined once. */
  private Map<String, ProcessHandle> examined = Map.of();

  ProcessSearch(String marker) {
    this.marker = marker;
    this.since = Long.parseLong(marker.substring(marker.lastIndexOf('_') + 1));
  }

  /** It ends in this process's start time, so that a search can skip all older processes. */
  static String newMarker() {
    long pid = ProcessHandle.current().pid();
    return "REDLOCK_RUN_" + pid + "_" + ProcStat.startTime(pid);
  }

  /** The command was started after this time, so later searches can skip more. */
  void skipOlderThan(long startTime) {
    since = Math.max(since, startTime);
  }

  /** Adds the command's first process. It does not wait for a search that is running. */
  void addRoot(ProcessHandle root) {
    members.add(new Member(root, ProcStat.startTime(root.pid())));
    rootIsNew = true;
  }

  /** The processes that the last search found alive, and those found since. */
  Queue<Member> members() {
    return members;
  }

  /**
   * Adds new processes and drops those that have ended. Only one thread may call it.
   *
   * @param complete if false, it trusts that an id still means the same process as last time, and
   *     so reads no file of such a process. The next complete search finds what that has missed.
   */
  void run(boolean complete) {
    if (rootIsNew) {
      rootIsNew = false;
      examined = Map.of();
    }
    // A daemon forks and exits, which can happen between listing the parent and examining it.
    boolean again = true;
    for (int listing = 0; listing < MOST_LISTINGS && again; listing++) {
      boolean missedOne =
          examineNewProcesses(ProcStat.allProcesses(complete ? Map.of() : examined));
      boolean oneEnded = members.removeIf(member -> hasEnded(member.handle()));
      // While a member lives, a later search will find what this one has missed.
      again = complete && members.isEmpty() && (missedOne || oneEnded);
    }
  }

  static boolean hasEnded(ProcessHandle process) {
    return !process.isAlive() || ProcStat.isZombie(process.pid());
  }

  /** Returns whether a process ended before it could be examined. */
  boolean examineNewProcesses(ProcStat.Listing listing) {
    Map<String, ProcessHandle> before = examined;
    Set<ProcessHandle> known = new HashSet<>();
    members.forEach(member -> known.add(member.handle()));

    List<Member> candidates = new ArrayList<>();
    Map<ProcessHandle, List<Member>> children = new HashMap<>();
    for (Map.Entry<String, ProcessHandle> listed : listing.processes().entrySet()) {
      ProcessHandle process = listed.getValue();
      if (process.equals(before.get(listed.getKey())) || known.contains(process)) {
        continue;
      }
      Member candidate = new Member(process, ProcStat.startTime(process.pid()));
      if (candidate.startTime() >= since || candidate.startTime() == 0) {
        candidates.add(candidate);
        Optional<ProcessHandle> parent = process.parent();
        if (parent.isPresent()) {
          children.computeIfAbsent(parent.get(), _ -> new ArrayList<>()).add(candidate);
        }
      }
    }
    examined = listing.processes();
    candidates.sort(Comparator.comparingLong(Member::startTime).thenComparing(Member::handle));

    // Descendants come first, because reading an environment is slower and can block.
    for (ProcessHandle parent : List.copyOf(known)) {
      addFamilies(children.getOrDefault(parent, List.of()), children, known);
    }
    boolean missedOne = listing.missedOne();
    for (Member candidate : candidates) {
      if (known.contains(candidate.handle())) {
        continue;
      }
      if (ProcStat.hasVariable(candidate.handle().pid(), marker)) {
        addFamilies(List.of(candidate), children, known);
      } else {
        missedOne |= hasEnded(candidate.handle());
      }
    }
    for (Member candidate : candidates) {
      ProcessHandle process = candidate.handle();
      if (known.contains(process) && before.containsKey(Long.toString(process.pid()))) {
        // A glance may have taken it for the id's last owner, and its children for strangers.
        examined = Map.of();
        return examineNewProcesses(listing);
      }
    }
    return missedOne;
  }

  private void addFamilies(
      List<Member> heads, Map<ProcessHandle, List<Member>> children, Set<ProcessHandle> known) {
    Deque<Member> pending = new ArrayDeque<>(heads);
    for (Member next = pending.poll(); next != null; next = pending.poll()) {
      if (known.add(next.handle())) {
        members.add(next);
        pending.addAll(children.getOrDefault(next.handle(), List.of()));
      }
    }
  }
}
