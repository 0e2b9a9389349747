/* Loading a folder needs no device. Kernels here meet the real NVRTC. */
#include "tests/support/folders.h"

#include "runtime/plan/choice.h"
#include "runtime/plan/launch.h"
#include "runtime/store/files.h"

#include <stdlib.h>
#include <string.h>

static const wt_device device = {"", 90, 132, 227 << 10, 50 << 20};

static wt_status load(const char *folder, const wt_family **family, wt_problem *problem) {
    WT_TRY(wt_open_family(folder, family));
    *problem = (wt_problem){.family = (*family)->name, .size_class = 20};
    snprintf(problem->text, sizeof problem->text, "columns=8 edition=%s k=3 type=f32", (*family)->edition);
    return WT_OK;
}

/* The default policy's. The caller frees both. */
static wt_status generate(const char *folder, wt_kernel *kernel, wt_schedule **schedule) {
    const wt_family *family;
    wt_problem problem;
    char policy[WT_RECORD_SIZE];
    WT_TRY(load(folder, &family, &problem));
    WT_TRY(wt_default_policy(&problem, &device, policy));
    return wt_generate_steps(&problem, &device, policy, kernel, schedule);
}

static wt_status compile(const char *source) {
    wt_kernel kernel = {0};
    wt_image image = {0};
    char *whole;
    assert_true(asprintf(&whole, "%s\n" KERNEL_F, source) > 0);
    write_test_file("kernel.cu", whole);
    free(whole);
    WT_TRY(generate(write_family("", ""), &kernel, NULL));
    const wt_status status = wt_compile(kernel.source, device.arch, &image);
    free(kernel.source);
    free(image.bytes);
    return status;
}

static void a_mistake_gets_its_file_line_and_cause(void **state) {
    (void)state;
    static const char *const mistakes[][3] = {
        {"local = 3", "", "family.lua:4: <name> expected"},
        {"os.exit()", "", "family.lua:4: os is not defined"},
        {"io.open('x')", "", "family.lua:4: io is not defined"},
        {"load('')", "", "family.lua:4: load is not defined"},
        {"require('socket')", "", "family.lua:4: cannot read socket.lua"},
        {"require('parts.bad')", "", "parts/bad.lua:2: attempt to index"},
        {"while true do end", "", "family.lua:4: it was still running after 2 seconds"},
        {"local s = 'x' while true do s = s .. s end", "", "family.lua: its Lua needs more than 128 MiB"},
        {"local s = ('x'):rep(2^24) while true do s:upper() end", "", "family.lua:4: it was still running after 2"},
        {"string.find(('x'):rep(999), '.-.-.-.-y')", "", "family.lua:4: the pattern could take too long"},
        {"", "plan = function() return ('x'):rep(60):gsub(('x?'):rep(60) .. 'y', '') end", "family.lua:7: the pattern"},
        {"error(#(''):rep(2^60) .. select(2, ('tile = 16, '):rep(5):match('(%w+)%s*=%s*(%d+)')))", "",
         "family.lua:4: 016"},
        {"local function f() return 1 + f() end f()", "", "family.lua"},
        {"error({})", "", "family.lua:4: "},
        {"input('y', 'float', rows)", "", "family.lua:4: the type must be one of i8"},
        {"input('y', 'f32', rows / 2)", "", "family.lua:4: a size is a whole number"},
        {"input('y', 'f32', 1, { alignment = 4 })", "", "family.lua:4: the input y has no field 'alignment'"},
        {"size('Rows')", "", "family.lua:4: the name must be a name of"},
        {"if rows > 4 then end", "", "family.lua:4: a size is not known until the call"},
        {"x = input('x', 'f32', size('lost'))", "", "family.lua:4: lost is used, but is not among"},
        {"x = output('out', 'f32', 1)", "", "family.lua:5: two arguments are called out"},
        {"columns = size('columns', { multiple = 4 }) x = input('x', 'f32', 1)", "",
         "family.lua:6: the case one has columns = 6"},
        {"local block", "plan = function() return launch { kernel = 'f', grid = 1, block = 0 } end",
         "family.lua:7: block must be"},
        {"", "pIan = 1", "family.lua:7: the variant plain has no field 'pIan'"},
        {"", "fits = type", "family.lua:6: the variant plain needs the field plan"},
        {"", "plan = type, source = 'gone.cu'", "family.lua:7: cannot read gone.cu"},
        {"", "plan = type, space = { n = { 1.5 } }", "family.lua:7: item 1 of n must be a whole number"},
        {"", "plan = type, space = { n = { 1, default = 2 } }", "family.lua:7: n needs a list of values"},
        {"", "plan = type, space = { n = { 1, defualt = 1 } }", "family.lua:7: n has no field 'defualt'"},
        {"", "plan = type, fits = function(p) return p.threads == 64 end",
         "family.lua:7: the default policy 'plain threads=128 way=up' cannot be used: its parameters do not go"},
        {"", "plan = type } }, default = function() return { thread = 64 } end, options = { nil and {",
         "family.lua:7: default gives thread, which is no parameter"},
        {"", "plan = function() end", "family.lua:7: what plan gives must be a table, not nil"},
        {"", "plan = function(p) return p.thread end", "family.lua:7: the space has no parameter thread"},
        {"", "plan = function(_, problem) return problem.columns end", "family.lua:7: columns is no constant or type"},
        {"", "plan = function() return launch { kernel = 'f', grid = 1 } end",
         "family.lua:7: launch needs the field block"},
        {"", "plan = function() return launch { kernel = 'f', grid = 1, block = rows } end",
         "family.lua:7: block must be"},
        {"", "plan = function() return { clear(x) } end", "family.lua:7: what is cleared must be an output"},
        {"", "plan = function() return launch { kernel = 'f', grid = 1, block = { 64, 64 } } end",
         "1024 threads at most"},
    };
    write_test_file("kernel.cu", "");
    write_test_file("parts/bad.lua", "local t\nreturn t.x\n");
    for (size_t k = 0; k < LENGTH(mistakes); k++) {
        wt_kernel kernel = {0};
        wt_schedule *schedule = NULL;
        assert_refused(generate(write_family(mistakes[k][0], mistakes[k][1]), &kernel, &schedule), mistakes[k][2]);
    }
    const wt_family *family;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/kernel.cu", write_family("", ""));
    assert_ok(wt_replace_file(path, 0600, "\xff\xfe;\0", 4));
    assert_refused(wt_open_family(write_family("", ""), &family), "/kernel.cu:1: the file has zero bytes in it");
    assert_refused(wt_open_family("no/such/folder", &family), "cannot open the folder no/such/folder");
    assert_refused(wt_open_family("tests", &family), "tests/family.lua: cannot read");
    assert_refused(wt_open_family(write_test_file("family.lua", ""), &family), "must return a table");
}

static void the_compiler_names_the_users_file_and_line(void **state) {
    (void)state;
    write_test_file("parts/once.h", "#pragma once\n#include \"../kernel.cu\"\n#include \"inner.h\"\nstruct once {};\n");
    write_test_file("parts/inner.h",
                    "/* #include \"gone.h\"\n#include \"once.h\" */\nconstexpr int inner = THREADS + K;\n");
    write_test_file("bad.h", "\n\nint wrong = nothing;");
    assert_ok(compile(
        "#include \"parts/once.h\"\n  #  include <parts/once.h> // again\n#include <stdint.h>\n#include <cfloat>\n"
        "#if 0\n#include \"gone.h\"\n#endif\nenum { up, down };\n"
        "static_assert(inner == 131 && WAY == up && sizeof(TYPE) == sizeof(int32_t) && FLT_MAX > 0, \"$\");"));
    assert_fails(compile("#define f(...) f(__VA_ARGS__, int more)"), WT_COMPILE_FAILED, "f is passed 5 arguments");
    assert_non_null(strstr(wt_message(), "family.lua(7)"));
    assert_fails(compile("#include \"bad.h\"\n"), WT_COMPILE_FAILED, "bad.h(3)");
    assert_fails(compile("#include \"parts/once.h\"\n#if 0\n#include \"bad.h\"\n#endif\nwrong;"), WT_COMPILE_FAILED,
                 "kernel.cu(5)");
    assert_fails(compile("\n#include \"gone.h\"\n"), WT_COMPILE_FAILED, "kernel.cu(2)");
    assert_fails(compile("#define NAME \"bad.h\"\n#include NAME\n"), WT_COMPILE_FAILED, "must name its file");
}

static void the_toolkits_headers_compile_beside_the_pieces(void **state) {
    (void)state;
    assert_ok(compile(
        "#include <stdint.h>\n#include <math.h>\n#include <cuda_bf16.h>\n#include <cuda/std/limits>\n"
        "#include <cooperative_groups.h>\n#include <warptune/reduce.cuh>\n"
        "extern \"C\" __global__ void g(__nv_bfloat16 *x) {\n"
        "    *x = wt::block_reduce<THREADS>(x[cooperative_groups::this_thread_block().thread_rank()], wt::maximum());\n}\n"));
}

/* Those headers have template parameters called K, T and N. */
static void parameters_do_not_reach_the_toolkits_headers(void **state) {
    (void)state;
    wt_kernel kernel = {0};
    wt_image image = {0};
    write_test_file("kernel.cu", "#include <mma.h> /* a\ncomment */\nstatic_assert(T == 5 && N == 6 && K == 3);\n"
                                 "#if 0\n#include <mma.h>\n#endif\nwrong;");
    assert_ok(generate(write_family("", "space = { t = { 5 }, n = { 6 } }, plan = function() "
                                        "return launch { kernel = 'f', grid = 1, block = 1 } end"),
                       &kernel, NULL));
    assert_fails(wt_compile(kernel.source, device.arch, &image), WT_COMPILE_FAILED, "compile:\nkernel.cu(7)");
    free(kernel.source);
}

/* Each header includes all those before it, which makes 2^40 paths. */
static void a_shared_header_is_pasted_where_it_may_be_needed(void **state) {
    (void)state;
    char name[16], text[2048], earlier[1024] = "";
    for (int k = 0; k <= 40; k++) {
        snprintf(name, sizeof name, "h%d.h", k);
        snprintf(text, sizeof text, "/* %d */\n#%s%.0d\n#define H%d\n%sstruct s%d {};\n%s", k,
                 k % 2 ? "ifndef H" : "pragma once", k % 2 ? k : 0, k, earlier, k, k % 2 ? "#endif // H\n" : "");
        write_test_file(name, text);
        snprintf(earlier + strlen(earlier), sizeof earlier - strlen(earlier), "#include \"%s\"\n", name);
    }
    write_test_file("again.h", "#ifndef STEP\n#define STEP 1\n#endif\n#if 1\n+STEP\n#endif\n");
    assert_ok(compile("#if 0\n#include \"h9.h\"\n#else\n#include \"h3.h\"\ns3 a;\n#endif\n#include \"h40.h\"\ns9 b;\n"
                      "static_assert(2 ==\n#include \"again.h\"\n#include \"again.h\"\n);"));
}

static wt_hash hash_with_header(const char *text, const wt_family **family) {
    wt_kernel kernel = {0};
    write_test_file("kernel.cu", "#include \"one.h\"\n");
    write_test_file("one.h", "#include \"parts/two.h\"\n");
    write_test_file("parts/two.h", text);
    assert_ok(generate(write_family("", ""), &kernel, NULL));
    assert_ok(wt_open_family(write_family("", ""), family));
    free(kernel.source);
    return kernel.hash;
}

static void an_edit_makes_another_kernel_but_line_ends_do_not(void **state) {
    (void)state;
    const wt_family *first, *edited, *saved_on_windows;
    const wt_hash hash = hash_with_header("int a;\nint b;\n", &first);
    assert_false(wt_hash_equal(hash, hash_with_header("int a;\nint c;\n", &edited)));
    assert_true(wt_hash_equal(hash, hash_with_header("\xef\xbb\xbfint a;\r\nint b;\r", &saved_on_windows)));
    assert_string_not_equal(first->edition, edited->edition);
    assert_ptr_equal(first, saved_on_windows);
}

static void a_policy_takes_the_default_of_what_it_leaves_out(void **state) {
    (void)state;
    const wt_family *family;
    wt_problem problem;
    char whole[WT_RECORD_SIZE];
    assert_ok(load(write_family("", ""), &family, &problem));
    assert_ok(wt_complete_policy(&problem, &device, "plain way=down", whole));
    assert_string_equal(whole, "plain threads=128 way=down");
    assert_ok(wt_complete_policy(&problem, &device, "plain threads=64", whole));
    assert_string_equal(whole, "plain threads=64 way=up");
}

/* The grid is a formula of the sizes, and Lua works the same one out for plain numbers, which it gives as a block. */
static void formulas_agree_with_lua(void **state) {
    (void)state;
    static const char FORMULA[] =
        "local function f(a, b) return max(ceil_div(a - 7 * b, b + 1) %% 13 + (b - a) // 5 * 3, "
        "min(1 - a, b * b)) + min(max(ceil_div(a, 3) * b, 900), 9000) end local a, b = %ld, %ld";
    for (uint64_t k = 0; k < 40; k++) {
        wt_launch launch = {.items = job_random(1, k) >> (k % 2 ? 56 : 24), .units = job_random(2, k) >> 56};
        char more[512];
        snprintf(more, sizeof more, FORMULA, launch.items, launch.units);
        wt_kernel kernel = {0};
        wt_schedule *schedule = NULL;
        assert_ok(generate(write_family(more, "plan = function() return launch { kernel = 'f', grid = 1, block = 1, "
                                              "arguments = { f(rows, columns), f(a, b) } } end"),
                           &kernel, &schedule));
        if (!schedule)
            return;
        assert_ok(wt_size_launch(schedule, &launch));
        const wt_parameter *parameters = schedule->steps->parameters;
        assert_true(parameters[0].amount.slot && !parameters[1].amount.slot);
        assert_int_equal(wt_operand_value(parameters[0].amount, launch.values), parameters[1].amount.constant);
        free(kernel.source);
        free(schedule);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mistake_gets_its_file_line_and_cause),
        cmocka_unit_test(the_compiler_names_the_users_file_and_line),
        cmocka_unit_test(the_toolkits_headers_compile_beside_the_pieces),
        cmocka_unit_test(parameters_do_not_reach_the_toolkits_headers),
        cmocka_unit_test(a_shared_header_is_pasted_where_it_may_be_needed),
        cmocka_unit_test(an_edit_makes_another_kernel_but_line_ends_do_not),
        cmocka_unit_test(a_policy_takes_the_default_of_what_it_leaves_out),
        cmocka_unit_test(formulas_agree_with_lua),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
