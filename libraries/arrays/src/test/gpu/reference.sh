#!/usr/bin/env bash
# The examples that have the values of PyLops-MPI, on one rank and on two; and its tutorials.
java=(java --enable-native-access=ALL-UNNAMED -cp ".build/lib/*")
values=libraries/arrays/src/test/gpu/reference.txt
status=0
mapfile -t commands < <(grep '^[A-Z]' $values)
for command in "${commands[@]}"; do
  read -ra words <<<"$command"
  for size in 1 2; do
    echo "$command on $size"
    paste -d' ' <(sed -n "/^$command\$/,/^\$/p" $values | grep '^[a-z]') \
      <(ranks $size "${java[@]}" "examples/${words[0]}.java" "${words[@]:1}" --gpu | grep -oE '[a-z_]+ \S+e[-+][0-9]+$') |
      awk '$1 != $3 || ($2 - $4) ^ 2 > 1e-16 * $2 ^ 2 { print "  differs:", $0; bad = 1 } END { exit bad }' || status=1
  done
done
for tutorial in PostStack Deconvolution Migration; do
  "${java[@]}" "examples/$tutorial.java" --gpu || status=1
done
exit $status
