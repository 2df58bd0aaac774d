# shellcheck shell=bash
# Completes the ringway command. In zsh, run `autoload -U bashcompinit && bashcompinit` first.
_ringway() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices
  if ((COMP_CWORD == 1)); then
    choices="run bench tune info status classpath --help --version"
  elif [[ $word == -* || $previous == --memory || $previous == --format || $previous == bench || $previous == tune ]]; then
    # The command's own help is the one list of its options and their values.
    local help pattern='s/^ *(-[a-zA-Z], )?(--[a-z-]+).*/\2/p'
    help=$("${COMP_WORDS[0]}" "${COMP_WORDS[1]}" --help 2>/dev/null)
    if [[ $word != -* ]]; then
      help=$(tr -s ' \n' ' ' <<<"$help")
      [[ $previous == -* ]] || previous=COLLECTIVE
      pattern="s/.*${previous}[^ ]* One of: ([^;.]*).*/\\1/p"
    fi
    choices=$(sed -nE "$pattern" <<<"$help" | tr ',' ' ')
  fi
  # shellcheck disable=SC2207 # No choice has a space, and zsh has no mapfile.
  COMPREPLY=($(compgen -W "${choices:-}" -- "$word"))
}
complete -o default -F _ringway ringway
