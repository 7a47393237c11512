"""Runs `clickhouse local` out of the library that the npm package chdb ships.

usage: clickhouse-local.py LIBCHDB local OPTION...
Unlike the program, this C function drops what a script has printed once a statement fails.
"""
import ctypes
import os
import sys

library = ctypes.CDLL(sys.argv[1])
library.chdb_query_cmdline.restype = library.chdb_result_buffer.restype = ctypes.c_void_p
library.chdb_result_error.restype = ctypes.c_char_p
argv = [argument.encode() for argument in ("clickhouse", *sys.argv[3:])]
result = ctypes.c_void_p(library.chdb_query_cmdline(len(argv), (ctypes.c_char_p * len(argv))(*argv)))
error = library.chdb_result_error(result)
if error:
    os.write(2, error)
    os._exit(1)
sys.stdout.buffer.write(ctypes.string_at(library.chdb_result_buffer(result), library.chdb_result_length(result)))
sys.stdout.flush()
os._exit(0)
