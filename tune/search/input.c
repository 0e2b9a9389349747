/* Reads .npy files, versions 1 to 3, and raw ones. */
#include "tune/search/input.h"

#include "runtime/base/error.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_HEADER_SIZE = 16384, MAGIC_SIZE = 6 };

/* Files of these formats would pass for raw items, and their encoding be timed in place of their numbers. */
static const char ENCODED_NAMES[] = "*.@(csv|tsv|txt|json|mtx|gz|bz2|xz|zst|zip|png|jpg|jpeg|tif|tiff|pgm|ppm|wav|"
                                    "pt|pth|pkl|safetensors|parquet|arrow|feather|h5|hdf5|nc|mat|xlsx)";
static const char NUMBERS_AS_TEXT[] = "0123456789+-.eE,; \t\r\n";

/* What follows `'key':` in the header's dictionary; "" if it is not there. */
static const char *header_value(const char *header, const char *key) {
    const char *value = strstr(header, key);
    if (!value)
        return "";
    value += strlen(key);
    value += strspn(value, "'\" ");
    return *value == ':' ? value + 1 + strspn(value + 1, " ") : "";
}

/* Such as '<f4'. NumPy's bool is a byte, and its extensions save bf16 as two opaque bytes. */
static wt_status read_type(const char *descr, input_file *file) {
    char order, kind, bytes, quote, name[8];
    if (sscanf(descr, "%*1['\"]%c%c%c%c", &order, &kind, &bytes, &quote) == 4 && strchr("<>|=", order) &&
        strchr("iufbV", kind) && isdigit((unsigned char)bytes) && quote == *descr) {
        snprintf(name, sizeof name, "%c%d", kind == 'b' ? 'u' : kind, 8 * (bytes - '0'));
        file->type = strcmp(name, "V16") == 0 ? WT_BF16 : wt_type_named(name);
        file->big_endian = order == '>';
    }
    if (!file->type)
        return wt_fail(WT_BAD_ARGUMENT, "%s holds neither integers nor floats of up to 64 bits", file->path);
    return WT_OK;
}

/* Such as (1000, 4). `*long_axes` is how many are longer than 1. */
static wt_status read_shape(const char *shape, const input_file *file, uint64_t *bytes, int *long_axes) {
    *bytes = wt_type_of(file->type)->size;
    *long_axes = 0;
    bool fits = *shape == '(';
    for (shape += fits; fits && isdigit((unsigned char)*(shape += strspn(shape, ", L")));) {
        char *end;
        const uint64_t length = strtoull(shape, &end, 10);
        fits = !__builtin_mul_overflow(*bytes, length, bytes);
        *long_axes += length > 1;
        shape = end;
    }
    return fits && *shape == ')' ? WT_OK : wt_fail(WT_BAD_ARGUMENT, "%s has no sound shape in its header", file->path);
}

/* `head` is the start of the file, followed by a NUL. */
static wt_status read_header(unsigned char *head, size_t head_size, input_file *file) {
    const int version = head[MAGIC_SIZE], length_size = version == 1 ? 2 : 4;
    if (version < 1 || version > 3)
        return wt_fail(WT_BAD_ARGUMENT, "%s is a .npy file of version %d; 1 to 3 are known", file->path, version);
    uint64_t length = 0, bytes;
    for (int k = 0; k < length_size; k++)
        length |= (uint64_t)head[MAGIC_SIZE + 2 + k] << 8 * k;
    file->start = MAGIC_SIZE + 2 + (uint64_t)length_size + length;
    if (file->start > head_size)
        return wt_fail(WT_BAD_ARGUMENT, "%s has a header that is cut short, or longer than %d bytes", file->path,
                       MAX_HEADER_SIZE);
    head[file->start] = '\0';
    const char *header = (const char *)head + MAGIC_SIZE + 2 + length_size;
    int long_axes;
    WT_TRY(read_type(header_value(header, "descr"), file));
    WT_TRY(read_shape(header_value(header, "shape"), file, &bytes, &long_axes));
    if (long_axes > 1 && *header_value(header, "fortran_order") == 'T')
        return wt_fail(WT_BAD_ARGUMENT, "%s is in Fortran order; save numpy.ascontiguousarray of it", file->path);
    if (bytes > file->bytes - file->start)
        return wt_fail(WT_BAD_ARGUMENT,
                       "%s is cut short: its header promises %" PRIu64 " bytes, and %" PRIu64 " follow", file->path,
                       bytes, file->bytes - file->start);
    file->bytes = bytes;
    return WT_OK;
}

/* Reads up to `size` bytes, and says how many in `*size`. It does not wait for a pipe's writer. */
static wt_status read_part(const char *path, uint64_t start, void *bytes, size_t *size, uint64_t *file_size) {
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return wt_fail(WT_BAD_ARGUMENT, "cannot read %s: %s", path, strerror(errno));
    struct stat facts = {0};
    wt_status status = WT_OK;
    if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode))
        status = wt_fail(WT_BAD_ARGUMENT, "%s is not a plain file", path);
    size_t done = 0;
    for (ssize_t got = 1; status == WT_OK && got > 0 && done < *size; done += (size_t)MAX(got, 0))
        if ((got = pread(file, (char *)bytes + done, *size - done, (off_t)(start + done))) < 0)
            status = wt_fail(WT_BAD_ARGUMENT, "cannot read %s: %s", path, strerror(errno));
    *size = done;
    *file_size = MAX((uint64_t)facts.st_size, done);
    close(file);
    return status;
}

wt_status input_describe(const char *path, input_file *file) {
    unsigned char head[MAX_HEADER_SIZE + 1] = {0};
    size_t size = MAX_HEADER_SIZE;
    *file = (input_file){.path = path};
    WT_TRY(read_part(path, 0, head, &size, &file->bytes));
    const char *ending = strrchr(path, '.');
    if (memcmp(head, "\x93NUMPY", MAGIC_SIZE) == 0)
        WT_TRY(read_header(head, size, file));
    else if (ending && strcasecmp(ending, ".npy") == 0)
        return wt_fail(WT_BAD_ARGUMENT, "%s does not start as a .npy file does", path);
    else if (ending && strcasecmp(ending, ".npz") == 0)
        return wt_fail(WT_BAD_ARGUMENT, "%s is an archive; save one array with numpy.save", path);
    else
        file->encoded = fnmatch(ENCODED_NAMES, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0 ||
                        strspn((const char *)head, NUMBERS_AS_TEXT) == size;
    return file->bytes ? WT_OK : wt_fail(WT_BAD_ARGUMENT, "%s holds no items", path);
}

/* NumPy itself has no bf16, so that may be saved as any other 2-byte type. */
wt_status input_settle_type(const input_file *file, uint32_t *types) {
    if (!*types && file->type)
        *types = 1U << file->type;
    if (__builtin_popcount(*types) != 1)
        return wt_fail(WT_BAD_ARGUMENT, "give --type the one type of the items in %s", file->path);
    const wt_type type = __builtin_ctz(*types);
    if (file->type && file->type != type && !(type == WT_BF16 && wt_type_of(file->type)->size == 2))
        return wt_fail(WT_BAD_ARGUMENT, "%s holds %s, not %s", file->path, wt_type_of(file->type)->name,
                       wt_type_of(type)->name);
    if (file->encoded && wt_type_of(type)->size > 1)
        return wt_fail(WT_BAD_ARGUMENT,
                       "%s is text or of a packed format, not raw items: save its numbers with numpy.save", file->path);
    return WT_OK;
}

/* The bytes that belong together: an item, or a pixel's channels. */
static uint64_t grain(const job *work) {
    return work->arrays[0].item_size * MAX(work->arrays[0].length / MAX(work->count, 1), 1);
}

wt_status input_count(const input_file *file, const job *work, uint64_t *count) {
    if (file->bytes % grain(work))
        return wt_fail(WT_BAD_ARGUMENT,
                       "%s holds %" PRIu64 " bytes, which is no whole number of %" PRIu64 "-byte items", file->path,
                       file->bytes, grain(work));
    const job_array *items = &work->arrays[0];
    *count = (uint64_t)((double)file->bytes * (double)work->count / (double)(items->length * items->item_size));
    return WT_OK;
}

static void turn_bytes_round(unsigned char *bytes, size_t size, size_t item_size) {
    for (unsigned char *item = bytes; item + item_size <= bytes + size; item += item_size) {
        for (size_t low = 0, high = item_size - 1; low < high; low++, high--) {
            const unsigned char byte = item[low];
            item[low] = item[high];
            item[high] = byte;
        }
    }
}

wt_status input_fill(const input_file *file, job *work) {
    WT_TRY(job_fill(work));
    unsigned char *data = work->arrays[0].data;
    const size_t size = work->arrays[0].length * work->arrays[0].item_size, wanted = MIN(size, file->bytes);
    size_t filled = wanted;
    uint64_t file_size;
    WT_TRY(read_part(file->path, file->start, data, &filled, &file_size));
    if (filled < wanted)
        return wt_fail(WT_BAD_ARGUMENT, "%s has become shorter", file->path);
    if (file->big_endian)
        turn_bytes_round(data, filled, wt_type_of(file->type)->size);
    for (; filled < size; filled *= 2)
        memcpy(data + filled, data, MIN(filled, size - filled));
    return WT_OK;
}
