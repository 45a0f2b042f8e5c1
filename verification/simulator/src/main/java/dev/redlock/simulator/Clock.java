package dev.redlock.simulator;

/** A machine's clock, in nanoseconds, which drifts from true time and can be made to jump. */
final class Clock {

  private final Timeline timeline;
  private final double usualRate;
  private double rate;
  private long setAt;
  private long setTo;

  Clock(Timeline timeline, long reading, double rate) {
    this.timeline = timeline;
    this.usualRate = rate;
    this.rate = rate;
    this.setAt = timeline.now();
    this.setTo = reading;
  }

  long read() {
    return setTo + (long) ((timeline.now() - setAt) * rate);
  }

  /** How much true time it usually takes to reach {@code reading}. */
  long timeUntil(long reading) {
    return (long) Math.min(Math.ceil((reading - read()) / usualRate), (double) Timeline.NEVER);
  }

  void jump(long by) {
    setTo += by;
  }

  /** Runs at {@code oddRate} for a while. */
  void runAt(double oddRate, long span) {
    setRate(oddRate);
    timeline.after(span, () -> setRate(usualRate));
  }

  private void setRate(double next) {
    setTo = read();
    setAt = timeline.now();
    rate = next;
  }
}
