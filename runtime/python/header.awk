# Turns the structs, constants and calls that headers declare into rows for module.c, whose compiler works out the numbers.
/^typedef struct (wt_(code|segments|argument|items|column|channel|aggregation)|[a-z_]+_args) \{/ { owner = $3; next }
owner && /^\}/ { print "STRUCT(" owner ")"; owner = "" }
owner && match($0, /^    [a-z][a-z0-9_ ]* \*?[a-z_]+;/) {
    count = split(substr($0, 1, RLENGTH - 1), words, " ")
    type = sub(/^\*/, "", words[count]) ? "pointer" : words[1]
    print "FIELD(" owner ", " words[count] ", \"" type "\")"
}
/^#define WT_MAX_/ { print "CONSTANT(" $2 ")" }
/^WT_CALL\(/ { name = substr($0, 9, length($0) - 9); print "FUNCTION(" name ", " name "_sized)" }
{
    for (rest = $0; match(rest, /WT_[A-Z0-9_]+ = /); rest = substr(rest, RSTART + RLENGTH))
        print "CONSTANT(" substr(rest, RSTART, RLENGTH - 3) ")"
}
