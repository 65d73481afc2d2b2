#!/bin/sh
# Run a command beside a throwaway PostgreSQL on loopback, which the tests find through the environment.
set -eu

bin=$(ls -d /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
folder=$(mktemp -d)
port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
password=$(python3 -c 'import secrets; print(secrets.token_hex(16))')
echo "$password" >"$folder/password"
as_owner=
if [ "$(id -u)" = 0 ]; then  # PostgreSQL refuses to run as root
    chown -R postgres "$folder"
    as_owner="runuser -u postgres --"
fi

postgresql() {
    program=$1
    shift
    (cd "$folder" && $as_owner "$bin/$program" --pgdata data "$@" >/dev/null)
}

trap 'postgresql pg_ctl stop --mode immediate || true; rm -rf "$folder"' EXIT
trap 'exit 130' INT TERM
postgresql initdb --username headrace --pwfile password --auth scram-sha-256 --encoding UTF8 --locale C --no-sync
postgresql pg_ctl start --wait --log log --options "-h 127.0.0.1 -p $port -k $folder"
HEADRACE_TEST_POSTGRESQL="postgresql://headrace@127.0.0.1:$port/postgres" HEADRACE_TEST_POSTGRESQL_PASSWORD=$password "$@"
