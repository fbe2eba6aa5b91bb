#compdef sixty
# Commands and flags are read from the program's own help, so that they cannot fall out of step with it.
local -a known=(${(f)"$($words[1] --help | sed -n '/^Subcommands:/,$ s/^  \([a-z]\+\)  */\1:/p')"})
local -a names=(${known%%:*}) before=(${words[2,CURRENT-1]})
local -a chosen=(${before:*names})
if [[ $PREFIX == -* ]]; then
  compadd -- ${(f)"$({ $words[1] --help; $words[1] $chosen[1] --help } 2>/dev/null | grep -oE -- '--[a-z-]+')"}
elif (( ! $#chosen )) && [[ $before[-1] != --* ]]; then
  _describe command known
else
  _files
fi
