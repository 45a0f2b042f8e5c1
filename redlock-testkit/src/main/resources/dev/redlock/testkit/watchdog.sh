# Cleans up after a JVM, however it ends. Each line of input is the whole present list of either
# processes or paths. Input ends when the JVM does, as the kernel then closes the pipe.
trap '' HUP INT TERM
pids=
paths=
while IFS= read -r line; do
  case $line in
    'pids '*) pids=${line#pids } ;;
    'paths '*) paths=${line#paths } ;;
  esac
done

for pid in $pids; do
  # The process group too, if the process leads one. KILL also ends a stopped process.
  kill -s KILL -- "-$pid" "$pid"
done

# The paths come quoted for the shell. The second try is for files that a dying process wrote.
eval "set -- $paths"
rm -rf -- "$@" || { sleep 1 && rm -rf -- "$@"; }
