#!/bin/sh
# Install Java 17 where that needs no password. Otherwise print the line that does.
set -eu
"${JAVA_HOME:+$JAVA_HOME/bin/}java" -version >/dev/null 2>&1 && exit 0

if command -v apt-get >/dev/null; then
    line="apt-get update && apt-get install -y openjdk-17-jre-headless"
elif command -v dnf >/dev/null; then
    line="dnf install -y java-17-openjdk-headless"
elif command -v brew >/dev/null; then
    echo "Spark needs Java 17. Run: brew install --cask temurin@17" >&2
    exit 1
else
    echo "Spark needs Java 17. Run: conda install -c conda-forge openjdk=17" >&2
    exit 1
fi

if [ "$(id -u)" = 0 ]; then
    sh -c "$line"
elif ! sudo -n sh -c "$line" 2>/dev/null; then
    echo "Spark needs Java 17. Run: sudo sh -c '$line'" >&2
    exit 1
fi
