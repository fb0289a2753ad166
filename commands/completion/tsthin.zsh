#compdef tsthin
# zsh completion for tsthin. The words of the line are passed as data, and never evaluated.
_tsthin() {
  local -a candidates
  candidates=(${(f)"$("${words[1]/#\~/$HOME}" __complete "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  if (( $#candidates )); then
    candidates=("${(@)candidates/$'\t'/:}")
    _describe tsthin candidates
  else
    compset -P '--[a-z-]##='
    _files
  fi
}

# From $fpath this file is the function's body. With source, it has to be registered.
if [[ $funcstack[1] == _tsthin ]]; then
  _tsthin "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
  compdef _tsthin tsthin
fi
