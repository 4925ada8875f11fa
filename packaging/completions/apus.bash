# Completes apus and apusc. Flags come from the help of the installed version.
# shellcheck shell=bash

_apus() {
  local program=$1 word=$2 previous=$3 choices=
  case $previous in
    -c | --configuration) [[ $program == *apusc ]] || choices="debug release" ;;
    -swift-version) choices="4 4.2 5 6" ;;
    package) choices=$("$program" package --help | sed -n 's/^ *apus package \([a-z-]*\).*/\1/p') ;;
  esac
  if [[ -z $choices && $word == -* ]]; then
    local help=("${program%c}c" --help)
    [[ $program == *apus && ${COMP_WORDS[1]} =~ ^(build|run|test|package|explain)$ ]] && help=("$program" "${COMP_WORDS[1]}" --help)
    choices=$("${help[@]}" | grep -oE '(^| |\[)--?[A-Za-z][A-Za-z-]*' | tr -d ' [')
  elif [[ -z $choices && $program == *apus && $COMP_CWORD == 1 ]]; then
    choices="build run test package explain"
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
}

complete -o default -F _apus apus apusc
