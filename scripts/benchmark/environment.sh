# shellcheck shell=bash
# Installs the peers on first use, and exports where they are. Source it in the repository's root.
bin=$(scripts/python-env nodejs polars numpy time)
export PATH=$bin:$PATH PYTHONDONTWRITEBYTECODE=1

# conda-forge has no ClickHouse, and its DuckDB lags, so both libraries come from their makers' npm packages.
engines=(@duckdb/node-api@2.0.0-r.1 chdb@3.4.0)
prefix=$bin/../engines-$(echo "${engines[*]}" | cksum | cut -d' ' -f1)
if [[ ! -e $prefix/complete ]]; then
  npm install --silent --ignore-scripts --no-audit --prefix "$prefix" "${engines[@]}" >&2
  touch "$prefix/complete"
fi
DUCKDB_LIBRARY=$(find "$prefix" -name libduckdb.so -print -quit)
CHDB_LIBRARY=$(find "$prefix" -name libchdb.so -print -quit)
export DUCKDB_LIBRARY CHDB_LIBRARY
