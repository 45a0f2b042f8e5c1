package dev.redlock.spring.cached;

class SecondCachedContextTest extends WithRedis {}
