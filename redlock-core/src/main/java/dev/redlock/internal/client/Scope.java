package dev.redlock.internal.client;

import dev.redlock.Lease;
import dev.redlock.internal.protocol.LockSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The locks that some code is inside, and may therefore enter again. A scope is an immutable list,
 * innermost call first. A thread carries one. A Reactor context or a coroutine context carries one
 * from thread to thread, and installs it while its code runs.
 *
 * <p>{@code lock()} and {@code unlock()} need not nest like calls, so a thread keeps those entries
 * in {@link ThreadLocks}. They join the scope when it is taken to another thread.
 */
public final class Scope {

  /** Inside no lock. */
  public static final Scope EMPTY = new Scope(null);

  private static final ThreadLocal<@Nullable Link> CARRIED = new ThreadLocal<>();

  /**
   * @param marked whether an annotated method runs under the entry
   * @param turns whether the calls that re-enter here take turns
   */
  private record Link(Entry entry, boolean marked, boolean turns, @Nullable Link outer) {}

  /** Where a call may re-enter. */
  record Found(Entry entry, boolean turns) {}

  private final @Nullable Link innermost;

  private Scope(@Nullable Link innermost) {
    this.innermost = innermost;
  }

  /** Everything that the current thread is inside. */
  public static Scope current() {
    Link link = CARRIED.get();
    for (Entry entry : ThreadLocks.innermostEntries()) {
      link = new Link(entry, false, true, link);
    }
    return new Scope(link);
  }

  /** The scope that was installed last on the current thread. */
  public static Scope carried() {
    return new Scope(CARRIED.get());
  }

  /**
   * Keeps a lease that the current thread is inside until the result is run, as a transaction
   * needs. Until then the thread's later calls re-enter, each after the earlier ones have finished.
   * Running the result throws if the lease was lost.
   */
  public static Runnable keepOnThread(Lease lease) {
    return ThreadLocks.keep(carried().linkOf(lease).entry.shared);
  }

  /** Makes the current thread carry this scope. Returns the scope to restore afterwards. */
  public Scope install() {
    Scope previous = carried();
    CARRIED.set(innermost);
    return previous;
  }

  /** Undoes the {@link #install} that returned this scope. */
  public void restore() {
    CARRIED.set(innermost);
  }

  /** Runs {@code action} with this scope installed. */
  public <T extends @Nullable Object> T call(Supplier<T> action) {
    Link previous = CARRIED.get();
    CARRIED.set(innermost);
    try {
      return action.get();
    } finally {
      CARRIED.set(previous);
    }
  }

  /** This scope together with what the current thread is inside. */
  public Scope withCurrent() {
    Scope current = current();
    if (innermost == null) {
      return current;
    }
    List<Link> links = current.openLinks();
    links.addAll(openLinks());
    Collections.reverse(links);
    Set<List<Object>> seen = new HashSet<>();
    Link joined = null;
    for (Link link : links) {
      if (seen.add(List.of(link.entry, link.marked, link.turns))) {
        joined = new Link(link.entry, link.marked, link.turns, joined);
      }
    }
    return new Scope(joined);
  }

  /** This scope, with {@code lease} as the first of its {@link #markedLeases}. */
  public Scope marking(Lease lease) {
    Link link = linkOf(lease);
    return new Scope(new Link(link.entry, true, link.turns, innermost));
  }

  /** The marked leases whose calls have not ended, innermost first. */
  public List<Lease> markedLeases() {
    return openLinks().stream().filter(Link::marked).<Lease>map(Scope::leaseOf).toList();
  }

  /** This scope, in which the calls that re-enter {@code lease} do not wait for each other. */
  public Scope withoutTurns(Lease lease) {
    return new Scope(new Link(linkOf(lease).entry, false, false, innermost));
  }

  /** Whether the outermost call under {@code lease} is a blocking call of the current thread. */
  public boolean isOwnedByThisThread(Lease lease) {
    return linkOf(lease).entry.outermost().isOfThisThread();
  }

  Scope with(Entry entry) {
    return new Scope(new Link(entry, false, true, innermost));
  }

  /** The deepest entry that the current thread is inside, on any of the names of {@code spec}. */
  static @Nullable Found find(Engine engine, LockSpec spec) {
    Link best = null;
    for (Link link = CARRIED.get(); link != null; link = link.outer) {
      if ((best == null || link.entry.depth > best.entry.depth)
          && link.entry.isOpen()
          && link.entry.shared.overlaps(engine, spec)) {
        best = link;
      }
    }
    Entry own = ThreadLocks.innermost(engine, spec);
    if (own != null && (best == null || own.depth > best.entry.depth)) {
      return new Found(own, true);
    }
    return best == null ? null : new Found(best.entry, best.turns);
  }

  /** The open entries, innermost first. */
  List<Entry> entries() {
    return openLinks().stream().map(Link::entry).toList();
  }

  private List<Link> openLinks() {
    List<Link> links = new ArrayList<>();
    for (Link link = innermost; link != null; link = link.outer) {
      if (link.entry.isOpen()) {
        links.add(link);
      }
    }
    return links;
  }

  private Link linkOf(Lease lease) {
    Link found = null;
    for (Link link = innermost; link != null; link = link.outer) {
      if (leaseOf(link).equals(lease) && (found == null || link.entry.depth > found.entry.depth)) {
        found = link;
      }
    }
    if (found == null) {
      throw new IllegalStateException("This thread is not inside " + lease);
    }
    return found;
  }

  private static Lease leaseOf(Link link) {
    return link.entry.shared.lease;
  }
}
