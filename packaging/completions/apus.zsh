#compdef apus apusc
# Flags come from the help of the installed version.

local -a help choices
help=("${words[1]%c}c" --help)
[[ $service == apus && $words[2] == (build|run|test|package|explain) ]] && help=("$words[1]" "$words[2]" --help)

if [[ $service == apus && $words[CURRENT-1] == (-c|--configuration) ]]; then
  choices=(debug release)
elif [[ $words[CURRENT-1] == -swift-version ]]; then
  choices=(4 4.2 5 6)
elif [[ $PREFIX == -* ]]; then
  choices=($("${help[@]}" | grep -oE '(^| |\[)--?[A-Za-z][A-Za-z-]*' | tr -d ' ['))
elif [[ $service == apus && $CURRENT == 2 ]]; then
  choices=(build run test package explain)
elif [[ $service == apus && $words[CURRENT-1] == package ]]; then
  choices=($("${help[@]}" | sed -n 's/^ *apus package \([a-z-]*\).*/\1/p'))
fi
compadd -a choices || _files
