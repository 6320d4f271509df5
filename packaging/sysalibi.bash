# shellcheck shell=bash
# Completion for bash. The program works out the offers: see tui/complete/complete.h.

# Sets `words` to those up to the cursor, without their quotes. bash has also split them at = and :.
_sysalibi_words() {
    local line=${COMP_LINE:0:COMP_POINT} piece i
    words=()
    for ((i = 0; i <= COMP_CWORD; i++)); do
        if ((i == 0)) || [[ $line == [[:space:]]* ]]; then
            words+=("")
        fi
        line=${line#"${line%%[![:space:]]*}"}
        piece=${line:0:${#COMP_WORDS[i]}}
        line=${line:${#piece}}
        [[ $piece != [~]/* ]] || piece=$HOME${piece#[~]}
        words[-1]+=${piece//[\"\'\\]/}
    done
}

_sysalibi() {
    local words offers word
    _sysalibi_words
    mapfile -t offers < <("${words[0]}" --complete "${words[@]:1}" 2>/dev/null)

    # bash replaces only $2, and keeps what stands before it.
    local typed=${words[-1]#--*=}
    local kept=${typed%"${2//\\/}"}
    local before=${COMP_LINE:0:COMP_POINT-${#2}}

    # Names come from logs. None may reach the command line as anything but text.
    COMPREPLY=()
    for word in "${offers[@]:1}"; do
        word=${word%%$'\t'*}
        word=${word#"$kept"}
        if [[ $before != *[\"\'] ]]; then
            printf -v word %q "$word"
        elif [[ $word == *[\"\'\\\$\`!]* ]]; then
            continue
        fi
        COMPREPLY+=("$word")
    done

    case ${offers[0]-} in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    programs)
        compopt -o filenames
        mapfile -t COMPREPLY < <(compgen -c -- "$2")
        ;;
    esac
}

complete -F _sysalibi sysalibi
