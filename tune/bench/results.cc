/* Merges a run into the results file. SQLite reads and writes the JSON. */
#include "tune/bench/results.h"

#include <cuda_runtime_api.h>

#include <cstring>
#include <dlfcn.h>
#include <fstream>
#include <sstream>

namespace {

std::string without_prefix(const std::string &text, std::string_view prefix) {
    return text.compare(0, prefix.size(), prefix) == 0 ? text.substr(prefix.size()) : text;
}

/* The driver's release, such as "580.65.06", is the end of its library's real name. */
std::string driver_release() {
    Dl_info library{};
    dladdr(reinterpret_cast<void *>(wt_cuda.Init), &library);
    return without_prefix(std::filesystem::weakly_canonical(library.dli_fname).filename(), "libcuda.so.");
}

} // namespace

std::string folder_of_gpu(const std::string &name) {
    std::string model = name;
    for (const char *brand : {"NVIDIA ", "Tesla ", "Quadro ", "GeForce "})
        model = without_prefix(model, brand);
    if (model == name)
        return "";
    /* Up to the end of the first word with a digit in it. */
    std::string folder = model.substr(0, model.find_first_of(" -", model.find_first_of("0123456789")));
    for (char &letter : folder)
        letter = isalnum(letter) ? static_cast<char>(tolower(letter)) : '-';
    return folder;
}

template <class... Arguments> std::string results_file::query(const char *format, Arguments... arguments) {
    const owned<char, sqlite3_free> text(sqlite3_mprintf(format, arguments...));
    const auto keep = [](void *last, int, char **values, char **) {
        *static_cast<std::string *>(last) = values[0] ? values[0] : "";
        return 0;
    };
    std::string last;
    if (sqlite3_exec(database.get(), text.get(), keep, &last, nullptr) != SQLITE_OK)
        throw failure(WT_BAD_ARGUMENT, path.string() + ": " + sqlite3_errmsg(database.get()));
    return last;
}

results_file::results_file(std::filesystem::path file, const wt_device &device, const bench_options &options)
    : path(std::move(file)), drawn(options.draws), partial(options.partial) {
    sqlite3 *opened = nullptr;
    sqlite3_open(":memory:", &opened);
    database.reset(opened);
    query("CREATE TABLE lines (name TEXT NOT NULL UNIQUE, line TEXT)");
    context = query("SELECT json_patch('{}', json_object('gpu', %Q, 'arch', %d, 'sm_count', %d, 'driver', %Q,"
                    "  'cuda', '%d.%d', 'cub', nullif(%Q, ''), 'warptune', %Q, 'date', date(), 'seed', %s,"
                    "  'portable', json(%Q), 'family', %Q))",
                    device.name, device.arch, device.sm_count, driver_release().c_str(), CUDART_VERSION / 1000,
                    CUDART_VERSION % 1000 / 10, cub_version().c_str(), wt_version(),
                    drawn ? std::to_string(options.seed).c_str() : "NULL", options.portable ? "true" : "null",
                    options.family ? options.family->name : nullptr);
    if (partial && std::filesystem::exists(path))
        load_earlier();
    if (path.has_parent_path())
        std::filesystem::create_directories(path.parent_path());
}

void results_file::load_earlier() {
    std::ostringstream contents;
    contents << std::ifstream(path).rdbuf();
    const std::string earlier = without_prefix(contents.str(), "\xEF\xBB\xBF");
    for (const char *field : {"gpu", "sm_count", "cub", "seed", "portable", "family"}) {
        const std::string was = query("SELECT json_extract(%Q, '$.context.%q')", earlier.c_str(), field);
        const std::string is = query("SELECT json_extract(%Q, '$.%q')", context.c_str(), field);
        if (was != is)
            check(wt_fail(WT_BAD_ARGUMENT,
                          "%s has %s '%s' and this run has '%s'; run everything to replace it, "
                          "or name another file with --results",
                          path.c_str(), field, was.c_str(), is.c_str()));
    }
    query("INSERT INTO lines SELECT json_extract(value, '$.name'), value FROM json_each(%Q, '$.benchmarks')",
          earlier.c_str());
}

/* A line keeps its place when it is replaced, so that the file's history shows only figures changing. */
#define PUT_LINE(line) "INSERT INTO lines VALUES (%Q, " line ") ON CONFLICT (name) DO UPDATE SET line = excluded.line"

void results_file::add(const point &at, timer_mode mode, implementation which) {
    const std::string name = at.cell_name(mode, which);
    const std::optional<sample_summary> &time = at.cells[mode][which].time;
    if (!time) {
        query("DELETE FROM lines WHERE name = %Q", name.c_str());
        return;
    }
    query(PUT_LINE("json_patch('{}', json_object('name', %Q, 'real_time', %.3f, 'time_unit', 'us', 'spread', %.3f,"
                   "  'bytes', %llu, 'inexact', json(%Q), 'unscored', json(%Q), 'label', %Q))"),
          name.c_str(), name.c_str(), time->median, time->spread, static_cast<unsigned long long>(at.bytes),
          at.inexact[which] ? "true" : "null", at.unscored ? "true" : "null",
          drawn || which == WARPTUNE ? at.spec.c_str() : nullptr);
}

void results_file::add(const point &at) {
    for (const timer_mode mode : timer_modes)
        for (const implementation which : implementations)
            if (at.measured && at.cells[mode][which].wanted)
                add(at, mode, which);
}

void results_file::add(const cost &each) {
    if (each.result)
        query(PUT_LINE("json_object('name', %Q, 'value', %.*f, 'unit', %Q, 'target', %.15g)"), each.name.c_str(),
              each.name.c_str(), strcmp(each.unit, "us") == 0 ? 3 : 0, each.result->value, each.unit,
              each.result->target);
    else if (each.measured)
        query("DELETE FROM lines WHERE name = %Q", each.name.c_str());
}

std::string results_file::text() {
    return "{\"format\": 1,\n\"context\": " + context + ",\n\"benchmarks\": [\n" +
           query("SELECT group_concat(line, ',\n') FROM (SELECT line FROM lines ORDER BY rowid)") + "\n]}\n";
}

std::string results_file::merge(const point_list &points, const std::deque<cost> &costs) {
    for (const point &at : points)
        add(at);
    for (const cost &each : costs)
        add(each);
    return text();
}

std::filesystem::path results_file::unfinished_path() const {
    return path.string() + ".unfinished";
}

void results_file::write(const std::filesystem::path &file, const std::string &text) {
    const std::string draft = file.string() + ".new";
    std::ofstream out(draft);
    out << text;
    out.close();
    if (!out)
        throw failure(WT_INTERNAL_ERROR, "cannot write " + draft + ": " + strerror(errno));
    std::filesystem::rename(draft, file);
}

/* A large file takes milliseconds to write, so saves are spaced to take a hundredth of the run at most. */
void results_file::save_if_due() {
    constexpr double SPACING = 100;
    const double start = timer_now_microseconds();
    if (start < next_save)
        return;
    write(partial ? path : unfinished_path(), text());
    next_save = start + SPACING * (timer_now_microseconds() - start);
}

void results_file::finish(const point_list &points, const std::deque<cost> &costs) {
    write(path, merge(points, costs));
    if (!partial)
        std::filesystem::remove(unfinished_path());
}
