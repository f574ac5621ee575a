# Shared by the other scripts: installs what this machine lacks, and only that.
# `bootstrap test` also wants the development tools, KiCad's demos, avr-gcc, Chromium and Firefox.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
os_release=/etc/os-release
backports_list=/etc/apt/sources.list.d/copperhead-backports.list

bootstrap() {
    local purpose=$1 python tools kicad

    python=$(find_python)
    tools=$(missing_tools "$python" "$purpose")
    kicad=$(missing_kicad "$python" "$purpose")
    if [ -z "$tools$kicad" ] && venv_is_current "$purpose"; then
        return
    fi
    if [ -n "$tools$kicad" ]; then
        require_debian "$tools" "$kicad"
    fi

    announce "$purpose" "$tools" "$kicad"
    confirm
    if [ -n "$tools$kicad" ]; then
        # A pipe, because Ctrl-C would not reach a job in the background.
        try_venv "$python" "$purpose" "$tools" | install_packages "$tools" "$kicad"
        python=$(find_python)
        [ -n "$python" ] && [ -z "$(missing_kicad "$python" "$purpose")" ] ||
            stop "The packages are installed, but Python or KiCad is still not found." \
                "Check PATH, COPPERHEAD_KICAD_CLI and COPPERHEAD_KICAD_SHARE."
    fi
    venv_is_current "$purpose" || install_venv "$python" "$purpose"
}

stop() {
    printf '%s\n' "$@" >&2
    exit 2
}

# What is there

find_python() {
    local name
    for name in "$venv/bin/python" python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$name"
            return
        fi
    done
}

missing_tools() {
    local python=$1 purpose=$2 missing=""
    command -v git >/dev/null || missing="git"
    if [ -z "$python" ] || { ! venv_works && ! "$python" -c 'import ensurepip' 2>/dev/null; }; then
        missing="$missing python3-venv"
    fi
    if [ "$purpose" = test ] && ! avr-gcc -mmcu=atmega328p -E -include avr/io.h -x c /dev/null >/dev/null 2>&1; then
        missing="$missing gcc-avr avr-libc"
    fi
    if [ "$purpose" = test ] && ! chromium --version >/dev/null 2>&1; then
        missing="$missing chromium"
    fi
    if [ "$purpose" = test ] && ! { firefox --version || firefox-esr --version; } >/dev/null 2>&1; then
        missing="$missing firefox-esr"
    fi
    if [ "$purpose" = test ] && ! pdftotext -v >/dev/null 2>&1; then
        missing="$missing poppler-utils"
    fi
    echo "${missing# }"
}

missing_kicad() {
    local python=$1 purpose=$2
    if [ -n "$python" ]; then
        PYTHONPATH=$root/src "$python" -B "$root/scripts/missing_kicad.py" "$purpose"
    elif [ "$purpose" = test ]; then
        echo kicad kicad-symbols kicad-footprints kicad-demos
    else
        echo kicad kicad-symbols kicad-footprints
    fi
}

venv_works() {
    "$venv/bin/python" -c 'import pip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

# An environment holds its own path, so one that was moved or copied is out of date too.
fingerprint() {
    { echo "$root"; cat "$root/pyproject.toml" "$root/requirements.txt"; } | cksum
}

venv_is_current() {
    local purpose
    for purpose in "$1" test; do
        if [ "$(cat "$venv/installed-for-$purpose" 2>/dev/null)" = "$(fingerprint)" ] && venv_works; then
            return 0
        fi
    done
    return 1
}

debian_release() {
    # shellcheck disable=SC1090
    (. "$os_release" && [ "$ID" = debian ] && echo "${VERSION_ID:-99}") 2>/dev/null || echo 0
}

# The mirror that this machine's apt uses for a suite, if it uses that suite.
mirror_for() {
    # shellcheck disable=SC2016
    apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $1" 'Component: main' |
        sed -n '1{s,/$,,;p;}'
}

# Third parties name their suites "bookworm" too, but not "bookworm-updates".
debian_mirror() {
    local mirror
    mirror=$(mirror_for "$1-updates")
    echo "${mirror:-$(mirror_for "$1")}"
}

# Asking

require_debian() {
    local tools=$1 kicad=$2
    if [ "$(debian_release)" -lt 12 ]; then
        stop "This machine lacks: $tools${tools:+ }$kicad" \
            "These are Debian's package names; only on Debian 12 and newer does this script install them." \
            "  KiCad 8 or newer, with its libraries and demos: https://www.kicad.org/download/" \
            "    macOS: brew install --cask kicad    Fedora: dnf install kicad    Arch: pacman -S kicad kicad-library" \
            "  Python 3.11 or newer, with venv: https://www.python.org/downloads/" \
            "  For the tests, avr-gcc with avr-libc, and chromium, firefox and Poppler's pdftotext on PATH" \
            "If KiCad is in an unusual place, set COPPERHEAD_KICAD_CLI to its kicad-cli. Then run this again."
    fi
    if [ "$(id -u)" != 0 ] && ! command -v sudo >/dev/null; then
        stop "Installing $tools${tools:+ }$kicad takes root, and there is no sudo. Run this once as root."
    fi
}

announce() {
    local purpose=$1 tools=$2 kicad=$3
    echo "This will install:"
    [ -z "$tools" ] || echo "  with apt: $tools"
    if [ -n "$kicad" ] && [ "$(debian_release)" = 12 ]; then
        echo "  with apt, from bookworm-backports: $kicad"
        [ -n "$(mirror_for bookworm-backports)" ] || echo "  the apt source for that, as $backports_list"
    elif [ -n "$kicad" ]; then
        echo "  with apt: $kicad"
    fi
    venv_is_current "$purpose" || echo "  into $venv: copperhead and Python packages, as pinned in requirements.txt"
} >&2

confirm() {
    local answer
    [ -t 0 ] || return 0
    read -r -p "Go ahead? [Y/n] " answer || answer=no
    case $answer in
        "" | [Yy]*) ;;
        *) stop "Nothing was installed." ;;
    esac
}

# Installing

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif [ -t 2 ]; then
        sudo "$@"
    else
        sudo -n "$@"
    fi
}

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 "$@" </dev/null >&2
}

install_packages() {
    local tools=$1 kicad=$2 suite=""
    if [ -n "$kicad" ] && [ "$(debian_release)" = 12 ]; then
        add_backports
        suite="-t bookworm-backports"
    fi
    # A third party's source may be down without harm to ours.
    apt_get update || echo "apt could not update all its lists; trying with those it has." >&2
    # shellcheck disable=SC2086
    {
        { [ -z "$tools" ] || apt_get install -y --no-install-recommends $tools; } &&
            { [ -z "$kicad" ] || apt_get install -y --no-install-recommends $suite $kicad; }
    } || stop "apt could not install the packages. Fix what it says above, then run this again."
}

add_backports() {
    local mirror
    [ -z "$(mirror_for bookworm-backports)" ] || return 0
    mirror=$(debian_mirror bookworm)
    [ -n "$mirror" ] || stop "apt has no source for bookworm. Add bookworm-backports to its sources, then run this again."
    echo "deb $mirror bookworm-backports main" | as_root tee "$backports_list" >/dev/null ||
        stop "$backports_list could not be written. Run this on a terminal, or as root."
}

# pip need not wait for apt, unless apt brings Python. What fails here is tried again afterwards, and says why.
try_venv() {
    local python=$1 purpose=$2 tools=$3
    if [[ $tools != *python3-venv* ]] && ! venv_is_current "$purpose"; then
        (install_venv "$python" "$purpose") >/dev/null 2>&1 || true
    fi
}

install_venv() {
    local python=$1 purpose=$2 extras=""
    [ "$purpose" = demo ] || extras="[dev]"
    if ! venv_works; then
        if [ "$python" = "$venv/bin/python" ]; then
            "$python" -m ensurepip >&2
        else
            "$python" -m venv --clear "$venv"
        fi || stop "$venv could not be made. Delete it, then run this again."
    fi
    (cd "$root" && "$venv/bin/python" -m pip install --quiet --constraint requirements.txt --editable ".$extras") \
        </dev/null >&2 || stop "pip could not install the packages. Fix what it says above, then run this again."
    # pip compiles what it installs, but not an editable package, and Python may be told not to.
    "$venv/bin/python" -m compileall -q "$root/src" >&2
    fingerprint >"$venv/installed-for-$purpose"
}
