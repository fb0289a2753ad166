# bash completion for tsthin. The words of the line are passed as data, and never evaluated.
_tsthin() {
  local word candidate words=()
  # bash makes three words of --flag=value.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
    [[ $word == = ]] || words+=("$word")
  done
  [[ ${COMP_WORDS[COMP_CWORD]} != = ]] || words+=("")

  COMPREPLY=()
  while IFS=$'\t' read -r candidate _; do
    COMPREPLY+=("$candidate")
  done < <("${COMP_WORDS[0]/#\~/$HOME}" __complete "${words[@]}" 2>/dev/null)
}

complete -o bashdefault -o default -F _tsthin tsthin
