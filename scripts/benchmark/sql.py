"""Runs one statement in DuckDB or ClickHouse. It calls their C libraries, which start sooner than their language bindings."""

import ctypes
import os
import sys


def command(engine: str, statement: str) -> list[str]:
    return [sys.executable, "-S", __file__, engine, statement]


def duckdb(statement: bytes) -> None:
    library = ctypes.CDLL(os.environ["DUCKDB_LIBRARY"])
    library.duckdb_result_error.restype = ctypes.c_char_p
    database = ctypes.c_void_p()
    connection = ctypes.c_void_p()
    result = (ctypes.c_uint64 * 6)()  # The size of a duckdb_result.
    if library.duckdb_open(None, ctypes.byref(database)) != 0 or library.duckdb_connect(database, ctypes.byref(connection)) != 0:
        raise SystemExit("DuckDB did not start")
    if library.duckdb_query(connection, statement, result) != 0:
        raise SystemExit(library.duckdb_result_error(result).decode())


def clickhouse(statement: bytes) -> None:
    library = ctypes.CDLL(os.environ["CHDB_LIBRARY"])
    library.chdb_query_cmdline.restype = ctypes.c_void_p
    library.chdb_result_error.restype = ctypes.c_char_p
    arguments = (ctypes.c_char_p * 2)(b"clickhouse", b"--query=" + statement)
    result = ctypes.c_void_p(library.chdb_query_cmdline(len(arguments), arguments))
    if error := library.chdb_result_error(result):
        raise SystemExit(error.decode())


if __name__ == "__main__":
    {"duckdb": duckdb, "clickhouse": clickhouse}[sys.argv[1]](sys.argv[2].encode())
