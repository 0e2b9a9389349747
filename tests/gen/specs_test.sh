#!/usr/bin/env bash
# Runs the Lua specs. Debian's bare `busted` would start Lua 5.1.
exec lua5.4 "$(command -v busted)" tests/gen
