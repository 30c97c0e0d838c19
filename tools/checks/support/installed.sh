# shellcheck shell=bash
# For checks that use a package as its users would. Sourced from the repository's root, it unpacks the zip into a
# folder outside the checkout, with a space and a non-ASCII letter in its name, and goes there.
source tools/setup.sh
need_packages unzip

root=$PWD
version=$(project_version)
support=$root/tools/checks/support
work=$(mktemp -d -t 'graft Prüfung.XXXXXX')
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
unzip -q "$root/dist/graft-$version.zip"
package=$work/graft
unset GRAFT_LIBRARY

# SciPy and scikit-image find the same by the same steps.
coins=(graft/examples/data/coins.bmp mask.bmp)
coins_found="Threshold 78: 24 coins cover 31% of the picture"

# passes NAME TEXT COMMAND...: the command must succeed, and print the text.
passes() { expect 0 "$@"; }

# refuses NAME TEXT COMMAND...: the command must exit with 1, and print the text.
refuses() { expect 1 "$@"; }

expect() {
  local wanted=$1 name=$2 text=$3 status=0
  shift 3
  # A file, since Wine's server would hold a pipe open.
  timeout 150 "$@" >output.txt 2>&1 </dev/null || status=$?
  if ((status == wanted)) && [[ $(tr -d '\r' <output.txt) == *"$text"* ]]; then
    echo "ok: $name"
  else
    printf 'FAILED: %s: expected status %s and "%s", got status %s and:\n' "$name" "$wanted" "$text" "$status"
    cat output.txt
    exit 1
  fi
}

# snippet PAGE LANGUAGE prints the first code block in that language from a page of the manual.
snippet() { sed -n "/^\`\`\`$2\$/,/^\`\`\`\$/ { /^\`\`\`\$/q; /^\`\`\`/!p }" "$package/docs/$1"; }

# old_library COMPILER FILE builds a library that claims to be an earlier version.
old_library() { "$1" -shared -o "$2" "$support/old_library.c"; }
