/* The cache and bundles give back the very image that was kept, or nothing. */
#include "runtime/store/images.h"
#include "tests/store/fixture.h"

#include <fcntl.h>
#include <sys/time.h>

static char cubin[] = "the bytes of a kernel";
static const wt_image image = {cubin, sizeof cubin};
static const wt_hash hash = {1, 2}, neighbour = {2, 2};

static const char *origin_of(wt_hash wanted) {
    wt_image found = {0};
    const char *origin = wt_find_image(&store, wanted, &found);
    const bool same = found.size == sizeof cubin && memcmp(found.bytes, cubin, sizeof cubin) == 0;
    free(found.bytes);
    return !origin ? "nowhere" : same ? origin : "another image";
}

static const char *path_of(const char *folder, wt_hash wanted) {
    static char path[PATH_MAX];
    wt_image_path(folder, wanted, path);
    return path;
}

TEST(a_kept_image_is_private_and_the_cache_may_be_deleted) {
    wt_keep_image(&store, hash, &image);
    assert_string_equal(origin_of(hash), "the cache");
    assert_string_equal(origin_of(neighbour), "nowhere");
    struct stat facts;
    assert_int_equal(stat(path_of("cache", hash), &facts), 0);
    assert_int_equal(facts.st_mode & 0777, 0600);
    assert_int_equal(nftw("cache", remove_entry, 8, FTW_DEPTH), 0);
    assert_string_equal(origin_of(hash), "nowhere");
    wt_keep_image(&store, hash, &image);
    assert_string_equal(origin_of(hash), "the cache");
}

TEST(an_image_cut_or_flipped_at_any_byte_is_passed_over_alone) {
    wt_keep_image(&store, neighbour, &image);
    for (off_t at = 0; at < (off_t)(sizeof cubin + sizeof hash); at++) {
        wt_keep_image(&store, hash, &image);
        assert_string_equal(origin_of(hash), "the cache");
        const int file = open(path_of("cache", hash), O_RDWR);
        char byte = 0;
        assert_int_equal(pread(file, &byte, 1, at), 1);
        assert_int_equal(pwrite(file, &(char){(char)(byte ^ 4)}, 1, at), 1);
        assert_string_equal(origin_of(hash), "nowhere");
        assert_int_equal(ftruncate(file, at), 0);
        assert_string_equal(origin_of(hash), "nowhere");
        close(file);
    }
    assert_string_equal(origin_of(neighbour), "the cache");
}

TEST(an_image_under_another_kernels_name_is_passed_over) {
    wt_keep_image(&store, hash, &image);
    assert_int_equal(rename(path_of("cache", hash), "moved"), 0);
    assert_int_equal(rename("moved", path_of("cache", neighbour)), 0);
    assert_string_equal(origin_of(neighbour), "nowhere");
}

TEST(a_full_cache_loses_what_was_used_longest_ago) {
    const wt_hash large = {3, 2};
    const struct timeval oldest[2] = {{1000, 0}, {1000, 0}}, old[2] = {{2000, 0}, {2000, 0}};
    wt_keep_image(&store, hash, &image);
    wt_keep_image(&store, large, &image);
    assert_int_equal(truncate(path_of("cache", large), WT_CACHE_MIB / WT_CACHE_SHELVES << 20), 0);
    assert_int_equal(utimes(path_of("cache", hash), oldest), 0);
    assert_int_equal(utimes(path_of("cache", large), old), 0);
    assert_string_equal(origin_of(hash), "the cache");

    wt_keep_image(&store, neighbour, &image);
    assert_int_equal(access(path_of("cache", large), F_OK), -1);
    assert_string_equal(origin_of(hash), "the cache");
    assert_string_equal(origin_of(neighbour), "the cache");
}

TEST(a_file_in_the_place_of_the_cache_is_left_alone) {
    write_text("cache", "notes");
    wt_keep_image(&store, hash, &image);
    assert_string_equal(origin_of(hash), "nowhere");
    struct stat facts;
    assert_int_equal(stat("cache", &facts), 0);
    assert_int_equal(facts.st_size, strlen("notes"));
}

static bool keep_and_find(__attribute__((unused)) int index) {
    for (uint64_t k = 0; k < 100; k++) {
        const wt_hash wanted = wt_hash_bytes(&k, sizeof k);
        wt_keep_image(&store, wanted, &image);
        if (strcmp(origin_of(wanted), "the cache") != 0)
            return false;
    }
    return true;
}

TEST(eight_writers_of_the_same_images_never_see_half_of_one) {
    run_processes(8, keep_and_find);
}

TEST(a_bundle_that_others_can_write_is_not_used) {
    assert_ok(wt_write_image("share", true, hash, &image));
    assert_string_equal(origin_of(hash), "a bundle");
    const char *const parts[] = {"share", path_of("share", hash)};
    for (int k = 0; k < 2; k++) {
        assert_int_equal(chmod(parts[k], 0775), 0);
        assert_string_equal(origin_of(hash), "nowhere");
        assert_int_equal(chmod(parts[k], 0757), 0);
        assert_string_equal(origin_of(hash), "nowhere");
        assert_int_equal(chmod(parts[k], 0755), 0);
        assert_string_equal(origin_of(hash), "a bundle");
    }
}

static bool find_as_nobody(__attribute__((unused)) int index) {
    return drop_root() && strcmp(origin_of(hash), "a bundle") == 0;
}

TEST(roots_bundle_serves_another_user_but_a_strangers_does_not) {
    if (geteuid() != 0)
        skip();
    const mode_t mask = umask(077);
    assert_ok(wt_write_image("share", true, hash, &image));
    umask(mask);
    run_processes(1, find_as_nobody);
    assert_int_equal(chown(path_of("share", hash), NOBODY, NOBODY), 0);
    assert_string_equal(origin_of(hash), "nowhere");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STORE_TEST(a_kept_image_is_private_and_the_cache_may_be_deleted),
        STORE_TEST(an_image_cut_or_flipped_at_any_byte_is_passed_over_alone),
        STORE_TEST(an_image_under_another_kernels_name_is_passed_over),
        STORE_TEST(a_full_cache_loses_what_was_used_longest_ago),
        STORE_TEST(a_file_in_the_place_of_the_cache_is_left_alone),
        STORE_TEST(eight_writers_of_the_same_images_never_see_half_of_one),
        STORE_TEST(a_bundle_that_others_can_write_is_not_used),
        STORE_TEST(roots_bundle_serves_another_user_but_a_strangers_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
