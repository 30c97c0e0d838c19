#!/usr/bin/env bash
# The Catch2 suite, on the Linux library.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/setup.sh
source tools/suite.sh
need_packages locales

make_locale build/locales
LOCPATH=build/locales suite build/linux
logged build/linux/graft-tests '[.host-failures]'
