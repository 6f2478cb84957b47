#!/bin/sh
# Packs a Python with the wheel and its extras $2, for a cluster. $1 is the bin folder of the project's environment.
set -eu
target=$PWD/build/environment
version=$("$1/python" -c 'import sys; print("%d.%d" % sys.version_info[:2])')
rm -rf "$target" dist/environment.tar.gz
mkdir -p build
sh scripts/fetch-python.sh "$target" "$version"
# PySpark must be the cluster's own.
echo "pyspark; sys_platform == 'never'" > build/without-pyspark.txt
"$1/uv" pip install --quiet --compile-bytecode --link-mode copy --break-system-packages \
    --python "$target/bin/python" --overrides build/without-pyspark.txt "$(ls dist/*.whl)[$2]"
tar -cf - -C "$target" . | gzip -1 > dist/environment.tar.gz
