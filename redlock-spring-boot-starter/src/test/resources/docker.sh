#!/bin/sh
# Answers the commands of Boot's Docker Compose support in place of Docker. The test starts a real
# server when "up" appears in its folder, and then writes the server's port to "port".
cd "$(dirname "$0")" || exit
case " $* " in
  *' compose version '*) echo '{"version":"v2.30.0"}' ;;
  *' version '*) echo 27.0.0 ;;
  *' config '*) echo '{"name":"shop","services":{"redis":{"image":"redis"}}}' ;;
  *' ps '*) [ ! -f port ] || echo '{"ID":"1","Name":"shop-redis-1","Image":"redis","State":"running"}' ;;
  *' up '*)
    # A real container takes a moment too, and Redis knows its age only to a second.
    sleep 1
    touch up
    until [ -f port ]; do sleep 0.1; done
    ;;
  *' inspect '*)
    printf '{"Id":"1","Config":{"Image":"redis","Labels":{},"Env":[]},"NetworkSettings":'
    printf '{"Ports":{"6379/tcp":[{"HostIp":"127.0.0.1","HostPort":"%s"}]}}}\n' "$(cat port)"
    ;;
esac
