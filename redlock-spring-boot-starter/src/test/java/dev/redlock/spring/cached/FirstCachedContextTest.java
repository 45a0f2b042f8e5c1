package dev.redlock.spring.cached;

class FirstCachedContextTest extends WithRedis {}
