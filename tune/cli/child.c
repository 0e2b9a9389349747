/* Starts and stops child processes, and carries bytes to and from them. */
#include "tune/cli/child.h"

#include "tune/cli/memory.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

wt_status child_start(const char *command, const wt_options *options, child *started) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return wt_fail(WT_INTERNAL_ERROR, "cannot make a channel to a child process: %s", strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    const char *arguments[] = {"tune", command, options->database ? options->database : "",
                               options->cache ? options->cache : "", NULL};
    pid_t process;
    const int error = posix_spawn(&process, "/proc/self/exe", &actions, &attributes, (char **)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error) {
        close(ends[0]);
        return wt_fail(WT_INTERNAL_ERROR, "cannot start a child process: %s", strerror(error));
    }
    *started = (child){process, ends[0]};
    return WT_OK;
}

int child_stop(child *running) {
    int status = 0;
    if (running->process) {
        kill(-running->process, SIGKILL);
        close(running->channel);
        TEMP_FAILURE_RETRY(waitpid(running->process, &status, 0));
        running->process = 0;
    }
    return status;
}

int child_begin(int argc, char **argv, wt_options *options) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Batch systems signal every process of a job, and it is the parent that decides how to stop. */
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    *options =
        (wt_options){.database = argc > 1 && *argv[1] ? argv[1] : NULL, .cache = argc > 2 && *argv[2] ? argv[2] : NULL};
    return STDIN_FILENO;
}

bool channel_send(int channel, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t sent = TEMP_FAILURE_RETRY(send(channel, (const char *)bytes + done, size - done, MSG_NOSIGNAL));
        if (sent <= 0)
            return false;
        done += (size_t)sent;
    }
    return true;
}

bool channel_receive(int channel, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t received = TEMP_FAILURE_RETRY(recv(channel, (char *)bytes + done, size - done, 0));
        if (received <= 0)
            return false;
        done += (size_t)received;
    }
    return true;
}

bool channel_send_text(int channel, const char *text) {
    const size_t size = text ? strlen(text) + 1 : 0;
    return channel_send(channel, &size, sizeof size) && channel_send(channel, text, size);
}

bool channel_receive_text(int channel, char **text) {
    size_t size = 0;
    const bool received = channel_receive(channel, &size, sizeof size);
    *text = received && size ? needed(malloc(size)) : NULL;
    return received && channel_receive(channel, *text, size);
}
