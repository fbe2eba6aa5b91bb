# shellcheck shell=bash
# Commands and flags are read from the program's own help, so that they cannot fall out of step with it.
_sixty() {
  local commands word command='' choices
  commands=$("$1" --help | sed -n '/^Subcommands:/,$ s/^  \([a-z]\+\) .*/\1/p')
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ -z $command ]] && grep -qxF -- "$word" <<<"$commands"; then command=$word; fi
  done
  if [[ $2 == -* ]]; then
    choices=$({ "$1" --help && "$1" ${command:+"$command"} --help; } 2>/dev/null | grep -oE -- '--[a-z-]+' | sort -u)
  elif [[ -z $command && $3 != --* ]]; then
    choices=$commands
  elif [[ $3 =~ ^--[a-z-]+$ ]]; then
    choices=$("$1" "$command" --help 2>/dev/null | sed -n "s/^  $3 TEXT:{\([a-z,]*\)}.*/\1/p" | tr , ' ')
  fi
  mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$2")
}
complete -o default -F _sixty sixty
