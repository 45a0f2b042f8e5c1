package dev.redlock.internal.client;

import dev.redlock.LockMode;
import dev.redlock.internal.protocol.Holder;
import dev.redlock.internal.protocol.LockSpec;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/**
 * What another process needs to free a detached hold. Users store its text, so it is a stored
 * format.
 *
 * @param keepUntilMillis the wall clock time at which its "hold at least" ends, or 0
 */
record Handle(Holder holder, long keepUntilMillis) {
  private static final String PREFIX = "redlock1.";

  String toText() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      LockSpec spec = holder.spec();
      out.writeUTF(spec.mode().name());
      out.writeInt(spec.capacity());
      out.writeInt(holder.slot());
      out.writeLong(keepUntilMillis);
      out.writeUTF(holder.owner());
      out.writeShort(spec.names().size());
      for (String name : spec.names()) {
        out.writeUTF(name);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.toByteArray());
  }

  static Handle parse(String text) {
    String problem = "This is not a complete handle from Lease.detach()";
    String stripped = text.strip();
    Arguments.check(stripped.startsWith(PREFIX), problem);
    try {
      byte[] bytes = Base64.getUrlDecoder().decode(stripped.substring(PREFIX.length()));
      DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
      LockMode mode = LockMode.valueOf(in.readUTF());
      int capacity = in.readInt();
      int slot = in.readInt();
      long keepUntilMillis = in.readLong();
      String owner = in.readUTF();
      List<String> names = new ArrayList<>();
      for (int left = in.readShort(); left > 0; left--) {
        names.add(Arguments.name(in.readUTF()));
      }
      Arguments.check(
          !names.isEmpty() && names.size() <= DefaultRedlock.MAX_NAMES && in.available() == 0,
          problem);
      LockSpec spec = new LockSpec(List.copyOf(names), mode, capacity, false);
      return new Handle(new Holder(spec, owner, slot), keepUntilMillis);
    } catch (IOException | IllegalArgumentException e) {
      throw new IllegalArgumentException(problem, e);
    }
  }
}
