# Bash completion for bendopt.
# shellcheck shell=bash

# _bendopt_offer PREFIX COMPGEN_ARGUMENTS...: adds the matches, each after PREFIX.
_bendopt_offer() {
  local prefix=$1 match
  shift
  while IFS= read -r match; do
    COMPREPLY+=("$prefix$match")
  done < <(compgen "$@")
}

# Completes the last item of a comma-separated list.
_bendopt_list() {
  local last=${2##*,}
  _bendopt_offer "${2%"$last"}" -W "$1" -- "$last"
}

_bendopt_paths() {
  compopt -o filenames 2>/dev/null
  _bendopt_offer '' "$@"
}

_bendopt_passes() {
  "${COMP_WORDS[0]}" --list-passes 2>/dev/null | cut -d' ' -f1
}

# Fails if $1 is not an option that takes a value.
_bendopt_value() {
  case $1 in
    --passes) _bendopt_list "$(_bendopt_passes) default none" "$2" ;;
    --skip | --require) _bendopt_list "$(_bendopt_passes)" "$2" ;;
    --fail-on) _bendopt_list 'masks polls serial-sinks allocs leaf-kernels registers passes' "$2" ;;
    --target) _bendopt_offer '' -W 'cpu cuda vulkan' -- "$2" ;;
    --gpu-arch) _bendopt_offer '' -W 'sm_75 sm_80 sm_86 sm_89 sm_90 sm_100 sm_120' -- "$2" ;;
    --color) _bendopt_offer '' -W 'auto always never' -- "$2" ;;
    --remarks=) _bendopt_offer '' -W 'all applied missed' -- "$2" ;;
    -o | --output | --report | --stdin) _bendopt_paths -f -- "$2" ;;
    -I | --keep-temps=) _bendopt_paths -d -- "$2" ;;
    -D | --time-limit) ;;
    *=) _bendopt_value "${1%=}" "$2" ;;
    *) return 1 ;;
  esac
}

_bendopt_options() {
  local passes='--passes= --skip= --target=' builds='--require= --remarks --keep-temps'
  echo '--gpu-arch= --verbose --help -I -D'
  case $1 in
    verify) echo "$passes $builds --time-limit= --stdin=" ;;
    inspect) echo "$passes --json" ;;
    diff) echo '--json --markdown --fail-on= --color=' ;;
    *) echo "$passes $builds -o --output= --report= --time-passes --list-passes --version" ;;
  esac
}

_bendopt() {
  local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} earlier
  COMPREPLY=()
  for earlier in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $earlier == -- ]] && _bendopt_paths -f -- "$word" && return
  done
  # Bash makes three words of --name=value.
  if [[ $word == = ]]; then
    option+='=' word=
  elif [[ $option == = ]]; then
    option=${COMP_WORDS[COMP_CWORD - 2]}=
  fi
  _bendopt_value "$option" "$word" && return
  if [[ $word == -* ]]; then
    _bendopt_offer '' -W "$(_bendopt_options "${COMP_WORDS[1]}")" -- "$word"
    [[ ${COMPREPLY[0]-} == *= ]] && compopt -o nospace 2>/dev/null
  else
    local inputs='c|bend'
    [[ ${COMP_WORDS[1]} == diff ]] && inputs+='|json'
    ((COMP_CWORD == 1)) && _bendopt_offer '' -W 'inspect verify diff' -- "$word"
    _bendopt_paths -d -- "$word"
    for earlier in ${inputs//|/ }; do _bendopt_paths -f -X "!*.$earlier" -- "$word"; done
  fi
  return 0
}

complete -F _bendopt bendopt
