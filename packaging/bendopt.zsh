#compdef bendopt

# Reads `program` from the caller, since _arguments changes `words`.
_bendopt_passes() {
  local -a names
  names=(${${(f)"$(_call_program passes $program --list-passes 2>/dev/null)"}%% *} ${=1})
  _values -s , pass $names
}

_bendopt_first() {
  _alternative 'commands:command:(inspect verify diff)' 'files:input:_files -g "*.(c|bend)(-.)"'
}

local program=$words[1] subcommand=
local input='1:input:_files -g "*.(c|bend)(-.)"'
local -a common passes builds
common=(
  '--gpu-arch=[compile CUDA code for this GPU]:architecture:(sm_75 sm_80 sm_86 sm_89 sm_90 sm_100 sm_120)'
  '*-I+[look for headers here]:folder:_files -/'
  '*-D+[define a macro]:macro:'
  '(-v --verbose)'{-v,--verbose}'[print each command that is started]'
  '(- *)'{-h,--help}'[show help]'
)
passes=(
  '*--passes=[run these passes]:pass:{_bendopt_passes "default none"}'
  '*--skip=[leave these passes out]:pass:{_bendopt_passes}'
  '--target=[where GPU calls run]:target:(cpu cuda vulkan)'
)
builds=(
  '*--require=[exit 1 if one of these passes applied nowhere]:pass:{_bendopt_passes}'
  '--remarks=-[say what the passes did]::kind:(all applied missed)'
  '--keep-temps=-[keep intermediate files]::folder:_files -/'
)

if (( CURRENT > 2 )) && [[ $words[2] == (inspect|verify|diff) ]]; then
  subcommand=$words[2]
  shift words
  (( CURRENT-- ))
fi

case $subcommand in
  verify)
    _arguments -S $common $passes $builds \
      '--time-limit=[stop each run after this long]:seconds:' \
      '--stdin=[standard input for each run]:file:_files' \
      $input '*:argument:_default'
    ;;
  inspect)
    _arguments -S $common $passes '--json[print a baseline for diff]' $input
    ;;
  diff)
    _arguments -S $common \
      '(--markdown)--json[print JSON]' \
      '(--json)--markdown[print Markdown]' \
      '*--fail-on=[exit 1 only if one of these got worse]:count:{_values -s , count masks polls serial-sinks allocs leaf-kernels registers passes}' \
      '--color=[when to use colour]:when:(auto always never)' \
      '1:old:_files -g "*.(c|bend|json)(-.)"' '2:new:_files -g "*.(c|bend|json)(-.)"'
    ;;
  *)
    _arguments -S $common $passes $builds \
      '(-o --output)'{-o+,--output=}'[a C file or a program to build]:output:_files' \
      '--report=[write the remarks as JSON]:file:_files' \
      '--time-passes[print the time that each pass took]' \
      '(- *)--list-passes[list the passes]' \
      '(- *)--version[print the version]' \
      '1: :_bendopt_first'
    ;;
esac
