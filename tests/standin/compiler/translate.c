/* The two things that macros cannot do to CUDA source: drop the declaration of dynamic shared memory, which the
 * stand-in has made already, and list the kernels. */
#include "compiler.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static size_t word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

static bool is_word(const char *text, const char *word) {
    return word_length(text) == strlen(word) && strncmp(text, word, strlen(word)) == 0;
}

/* Words, comments and #define lines are taken whole, and the rest a character at a time. */
static const char *skip_token(const char *text) {
    if (strncmp(text, "//", 2) == 0 || strncmp(text, "#define", 7) == 0)
        return strchrnul(text, '\n');
    if (strncmp(text, "/*", 2) == 0 && strstr(text + 2, "*/"))
        return strstr(text + 2, "*/") + 2;
    return text + (word_length(text) ?: 1);
}

static const char *skip_space(const char *text) {
    return text + strspn(text, " \t\r\n");
}

/* The first word outside brackets that is followed by one, other than __launch_bounds__ and its like. */
static const char *kernel_name(const char *text) {
    for (int depth = 0; *text && *text != ';' && *text != '{'; text = skip_token(text)) {
        depth += (*text == '(') - (*text == ')');
        if (!depth && isalpha((unsigned char)*text) && *skip_space(text + word_length(text)) == '(')
            return text;
    }
    return NULL;
}

static void write_entries(FILE *out, const char *text) {
    fputs("\n#line 1 \"entries\"\n", out);
    for (; *text; text = skip_token(text)) {
        const char *name =
            is_word(text, "__global__") || is_word(text, "KERNEL") ? kernel_name(skip_token(text)) : NULL;
        if (name)
            fprintf(out, "STANDIN_ENTRY(%.*s)\n", (int)word_length(name), name);
    }
}

char *standin_translate(const char *source) {
    char *result;
    size_t size;
    FILE *out = open_memstream(&result, &size);
    for (const char *text = source, *next; *text; text = next) {
        next = skip_token(text);
        if (is_word(text, "extern") && is_word(skip_space(next), "__shared__"))
            next = strchrnul(text, ';');
        else
            fwrite(text, 1, (size_t)(next - text), out);
    }
    write_entries(out, source);
    fclose(out);
    return result;
}
