#!/bin/sh
# Makes sure that Spark will find Java: the one on PATH, or else conda-forge's inside the environment $1.
set -eu
venv=$1
java -version >/dev/null 2>&1 && exit 0
[ -x "${JAVA_HOME:-/nowhere}/bin/java" ] && exit 0

for tool in micromamba mamba conda; do
    if command -v "$tool" >/dev/null 2>&1; then
        "$tool" create --yes --quiet --prefix "$venv/jdk" --override-channels --channel conda-forge openjdk=17
        ln -sf "$venv/jdk/lib/jvm/bin/java" "$venv/bin/java"  # for spark-submit in the activated environment
        exit 0
    fi
done

if command -v apt-get >/dev/null 2>&1; then install="sudo apt-get install openjdk-17-jre-headless"
elif command -v dnf >/dev/null 2>&1; then install="sudo dnf install java-17-openjdk-headless"
else install="brew install --cask temurin@17"
fi
echo "Spark needs Java. Install it, then run make again:  $install" >&2
exit 1
