# shellcheck shell=bash
# Runs a module's program from this checkout. To be sourced.

# shellcheck source=scripts/lib/redis.sh
source "$(dirname "${BASH_SOURCE[0]}")/redis.sh"

# run_main MODULE [JVM_OPTION...] CLASS ARGUMENT...: builds, and runs from a copy of the jars,
# so that a later build cannot disturb a long run.
run_main() {
  local module=$1
  shift
  has mvn || { say 'Maven is not installed: this needs Maven 3.10 and JDK 25, or later ones.'; return 1; }
  jars=$(mktemp -d)
  trap 'rm -rf "$jars"' EXIT
  say "Building $module..."
  (cd "$REDLOCK_ROOT" && mvn -B -q -pl "$module" -am -Dmaven.test.skip package \
    org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies \
    -DincludeScope=runtime -DoutputDirectory="$jars") >"$jars/log" 2>&1 ||
    { cat "$jars/log" >&2; return 1; }
  cp "$REDLOCK_ROOT/$module"/target/*.jar "$jars"
  "${JAVA_HOME:+$JAVA_HOME/bin/}java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp "$jars/*" "$@"
}

# seconds_or_usage TEXT USAGE: ends the script unless TEXT is a whole number of seconds.
seconds_or_usage() {
  [[ $1 =~ ^0*[1-9][0-9]{0,5}$ ]] && return
  say "SECONDS must be a whole number from 1 to 999999, not '$1'."
  say "Usage: $2"
  exit 64
}
