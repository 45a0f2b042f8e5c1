package dev.redlock.kinds;

import java.util.List;

/**
 * A node list that the {@link Contract} runs on.
 *
 * @param name one word, which becomes part of lock names
 * @param voters how many of its nodes are up
 */
public record Layout(String name, List<String> uris, int voters) {}
