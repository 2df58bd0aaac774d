/*
 * Reads the table as editors and spreadsheets save it. A header names the columns and shows the separator. It may come
 * again, so that tables can be joined end to end. Whatever could be read in two ways is refused, because ranks that
 * tune differently hang.
 */
#define _GNU_SOURCE
#include "rules.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const COLLECTIVES[] = {"broadcast", "reduce", "allgather", "reducescatter", "allreduce"};
const char *const ALGORITHMS[] = {"tree", "ring", "collnetdirect", "collnetchain", "nvls", "nvlstree", "pat"};
const char *const PROTOCOLS[] = {"ll", "ll128", "simple"};

enum column { COLLECTIVE, RANKS, HOSTS, MIN_BYTES, MAX_BYTES, ALGORITHM, PROTOCOL, CHANNELS, NOTE, COLUMN_COUNT };

static const char *const COLUMNS[] = {"collective", "ranks",    "hosts",    "min_bytes", "max_bytes",
                                      "algorithm",  "protocol", "channels", "note"};

enum { MAX_FILE_BYTES = 1 << 20, MAX_CELLS = 64, MAX_CHANNELS = 64 };

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf", NO_BREAK_SPACE[] = "\xc2\xa0";

struct reader {
    const char *path;
    struct rules *rules;
    int line;
    char separator; /* 0 before the first header; a space stands for any run of blanks */
    int columns[MAX_CELLS];
};

__attribute__((format(printf, 2, 3))) static int refuse(struct reader *reader, const char *format, ...) {
    char *error = reader->rules->error, place[24] = "";
    size_t room = sizeof reader->rules->error;
    if (reader->line) {
        snprintf(place, sizeof place, ", line %d", reader->line);
    }
    int used = snprintf(error, room, "%.250s%s: ", reader->path, place);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error + used, room - used, format, arguments);
    va_end(arguments);
    return -1;
}

/* Compares names without regard to case, spaces, hyphens and underscores. */
static int is_named(const char *text, const char *name) {
    for (;; text++, name++) {
        text += strspn(text, " _-");
        name += strspn(name, "_");
        if (tolower((unsigned char)*text) != *name || !*name) {
            return !*text && !*name;
        }
    }
}

static int is_open(const char *text) {
    return !*text || strcmp(text, "*") == 0 || is_named(text, "any") || is_named(text, "auto");
}

static int read_name(struct reader *reader, const char *what, const char *text, const char *const *names, int count,
                     int *found) {
    char choices[160] = "";
    for (*found = 0; *found < count; ++*found) {
        if (is_named(text, names[*found])) {
            return 0;
        }
        strcat(strcat(choices, *found ? ", " : ""), names[*found]);
    }
    return refuse(reader, "there is no %s \"%.60s\"; expected one of %s", what, text, choices);
}

/* Reads a whole number such as 16, 16.0, 64K or 1.5 MiB, and returns where it ends, or NULL. */
static const char *read_number(const char *text, int takes_units, uint64_t *number) {
    static const char UNITS[] = "kmgt";
    size_t whole = strspn(text, "0123456789"), places = text[whole] == '.' ? strspn(text + whole + 1, "0123456789") : 0;
    /* Three places may be a group of thousands. */
    if (whole == 0 || whole + places > 18 || places == 3) {
        return NULL;
    }
    unsigned __int128 digits = 0, scale = 1;
    for (size_t i = 0; i < whole + (places ? places + 1 : 0); i++, text++) {
        digits = i == whole ? digits : digits * 10 + (*text - '0');
        scale *= i > whole ? 10 : 1;
    }
    text += strspn(text, " ");
    const char *unit = takes_units && *text ? strchr(UNITS, tolower((unsigned char)*text)) : NULL;
    if (unit) {
        digits <<= 10 * (unit - UNITS + 1);
        text += 1 + (tolower((unsigned char)text[1]) == 'i');
    }
    text += takes_units && tolower((unsigned char)*text) == 'b';
    *number = digits / scale;
    return digits % scale == 0 && digits / scale <= UINT64_MAX ? text : NULL;
}

static int read_bytes(struct reader *reader, const char *text, uint64_t *bytes) {
    const char *end = read_number(text, 1, bytes);
    return end && !*end ? 0
                        : refuse(reader, "\"%.60s\" is not a size; write it like 4096, 64K or 1.5M, with no separators",
                                 text);
}

static int read_range(struct reader *reader, const char *text, struct range *range) {
    const char *end = read_number(text, 0, &range->min);
    range->max = range->min;
    if (end && *end == '-') {
        end = read_number(end + 1 + strspn(end + 1, " "), 0, &range->max);
    }
    return end && !*end && 0 < range->min && range->min <= range->max
            ? 0
            : refuse(reader, "\"%.60s\" is not a count; write it like 16, or 16-64 for a range", text);
}

static int read_channels(struct reader *reader, const char *text, int *channels) {
    uint64_t number = 0;
    const char *end = read_number(text, 0, &number);
    *channels = number;
    return end && !*end && number <= MAX_CHANNELS
            ? 0
            : refuse(reader, "\"%.60s\" is not a number of channels, from 1 to %d", text, MAX_CHANNELS);
}

static int read_cell(struct reader *reader, int column, const char *text, struct rule *rule) {
    switch (column) {
    case COLLECTIVE:
        return read_name(reader, "collective", text, COLLECTIVES, COLLECTIVE_COUNT, &rule->collective);
    case RANKS:
        return read_range(reader, text, &rule->ranks);
    case HOSTS:
        return read_range(reader, text, &rule->hosts);
    case MIN_BYTES:
        return read_bytes(reader, text, &rule->bytes.min);
    case MAX_BYTES:
        return read_bytes(reader, text, &rule->bytes.max);
    case ALGORITHM:
        return read_name(reader, "algorithm", text, ALGORITHMS, ALGORITHM_COUNT, &rule->algorithm);
    case PROTOCOL:
        return read_name(reader, "protocol", text, PROTOCOLS, PROTOCOL_COUNT, &rule->protocol);
    case CHANNELS:
        return read_channels(reader, text, &rule->channels);
    case NOTE:
        return 0;
    default:
        return refuse(reader, "\"%.60s\" is in a column that the header does not name", text);
    }
}

static int read_rule(struct reader *reader, char **cells, int count) {
    static const struct range ALL = {0, UINT64_MAX};
    struct rule rule = {reader->line, ANY, ALL, ALL, ALL, ANY, ANY, 0};
    int chooses = 0;
    for (int i = 0; i < count; i++) {
        int column = reader->columns[i];
        chooses |= *cells[i] && ALGORITHM <= column && column <= CHANNELS;
        if (!is_open(cells[i]) && read_cell(reader, column, cells[i], &rule)) {
            return -1;
        }
    }
    if (!chooses) {
        return refuse(reader, "it has no algorithm, protocol or channels; write auto to leave them to NCCL");
    }
    if (rule.bytes.min > rule.bytes.max) {
        return refuse(reader, "min_bytes is above max_bytes");
    }
    struct rule *rows = reallocarray(reader->rules->rows, reader->rules->count + 1, sizeof rule);
    if (!rows) {
        return refuse(reader, "%s", strerror(errno));
    }
    rows[reader->rules->count++] = rule;
    reader->rules->rows = rows;
    return 0;
}

static int read_header(struct reader *reader, char **cells, int count) {
    int seen[COLUMN_COUNT] = {0};
    for (int i = 0; i < MAX_CELLS; i++) {
        /* A first column without a name holds the numbers that pandas gives to rows. */
        reader->columns[i] = i == 0 ? NOTE : COLUMN_COUNT;
        if (i < count && *cells[i]) {
            if (read_name(reader, "column", cells[i], COLUMNS, COLUMN_COUNT, &reader->columns[i])) {
                return -1;
            }
            if (seen[reader->columns[i]]++) {
                return refuse(reader, "the header has %s twice", cells[i]);
            }
        }
    }
    return 0;
}

/* Cuts a line into cells in place, without their quotes and outer blanks, and returns how many there are. */
static int split(char *line, char separator, char **cells) {
    const char *blanks = separator == '\t' ? " " : " \t";
    int count = 0;
    for (char *in = line, last = 1; last && count < MAX_CELLS; in++) {
        char *out = cells[count++] = in += strspn(in, blanks);
        for (int quoted = 0; *in && (quoted || (*in != separator && (separator != ' ' || *in != '\t'))); in++) {
            if (*in == '"') {
                quoted = !quoted;
            } else if (*in == '#' && !quoted && (!in[1] || isblank((unsigned char)in[1]))) {
                /* A comment follows. Without the blank it would be a spreadsheet's error, such as #N/A. */
                *in-- = '\0';
            } else if (out > cells[count - 1] || *in != ' ') {
                *out++ = *in;
            }
        }
        last = *in;
        while (out > cells[count - 1] && isblank((unsigned char)out[-1])) {
            out--;
        }
        *out = '\0';
    }
    return count;
}

/* Returns the separator of a line if it is a header, and otherwise 0. A header has a column that chooses something. */
static char separator_of_header(const char *line) {
    const char *mark = strpbrk(line, ",;\t");
    char copy[1024], *cells[MAX_CELLS], separator = mark ? *mark : ' ';
    snprintf(copy, sizeof copy, "%s", line);
    for (int i = split(copy, separator, cells) - 1; i >= 0; i--) {
        if (is_named(cells[i], "algorithm") || is_named(cells[i], "protocol") || is_named(cells[i], "channels")) {
            return separator;
        }
    }
    return 0;
}

static int read_line(struct reader *reader, char *line) {
    char *cells[MAX_CELLS], header = separator_of_header(line);
    const char *first = line + strspn(line, " \t\"");
    if (*first == '#' || !line[strspn(line, " \t\",;")]) {
        return 0;
    }
    if (header) {
        reader->separator = header;
        return read_header(reader, cells, split(line, header, cells));
    }
    /* What stands above the first header is a title. */
    return reader->separator ? read_rule(reader, cells, split(line, reader->separator, cells)) : 0;
}

static void blank_out(char *text, const char *sequence) {
    for (char *at = text; (at = strstr(at, sequence));) {
        memset(at, ' ', strlen(sequence));
    }
}

static int read_text(struct reader *reader, char *text, size_t bytes) {
    if (bytes > MAX_FILE_BYTES) {
        return refuse(reader, "a table has at most %d bytes", MAX_FILE_BYTES);
    }
    if (strlen(text) < bytes) {
        return refuse(reader, "it is UTF-16, or no text at all; save it as CSV in UTF-8");
    }
    blank_out(text, BYTE_ORDER_MARK);
    blank_out(text, NO_BREAK_SPACE);
    while (*text) {
        char *line = text, *end = text + strcspn(text, "\r\n");
        text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        reader->line++;
        if (read_line(reader, line)) {
            return -1;
        }
    }
    reader->line = 0;
    return reader->separator
            ? 0
            : refuse(reader, "it has no header, such as collective,ranks,min_bytes,max_bytes,algorithm,protocol");
}

int rules_read(const char *path, struct rules *rules) {
    struct reader reader = {.path = path, .rules = rules};
    FILE *file = fopen(path, "re");
    char *text = file ? calloc(MAX_FILE_BYTES + 2, 1) : NULL;
    size_t bytes = text ? fread(text, 1, MAX_FILE_BYTES + 1, file) : 0;
    int result = !text || ferror(file) ? refuse(&reader, "%s", strerror(errno)) : read_text(&reader, text, bytes);
    free(text);
    if (file) {
        fclose(file);
    }
    return result;
}
