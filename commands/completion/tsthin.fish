# fish completion for tsthin. The words of the line are passed as data, and never evaluated.
function __tsthin_candidates
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l program (string replace -r '^~' $HOME -- $words[1])
    type -q -- $program; and $program __complete $words[2..] "$current" 2>/dev/null
end

# Where there is no candidate, fish offers file names.
complete -c tsthin -f -n 'count (__tsthin_candidates) >/dev/null' -a '(__tsthin_candidates)'
