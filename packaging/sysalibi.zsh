#compdef sysalibi
# Completion for zsh. The program works out the offers: see tui/complete/complete.h.

local -a before lines offers
local line

before=("${(@Q)words[1,CURRENT-1]}")
before=("${(@)before/#\~\//$HOME/}")
lines=("${(@f)$("$before[1]" --complete "${(@)before[2,-1]}" "${(Q)PREFIX}" 2>/dev/null)}")

# _describe takes word:description, with any colon or backslash in the word escaped.
for line in "${(@)lines[2,-1]}"; do
    offers+=("${${${line%%$'\t'*}//\\/\\\\}//:/\\:}${${line#*$'\t'}:+:${line#*$'\t'}}")
done

compset -P 1 '--*='
_describe sysalibi offers && return

case $lines[1] in
files) _files ;;
folders) _files -/ ;;
programs) _command_names -e ;;
*) return 1 ;;
esac
