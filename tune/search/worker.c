/* Both ends of the worker: the parent's, and the hidden command that serves its requests. */
#include "tune/search/worker.h"

#include "tune/cli/command.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const double HOPELESS_FACTOR = 8, HOPELESS_MICROSECONDS = 200;

/* For each that was opened, its folder and its recording, of which one is NULL; and last, two that are. */
static void send_workloads(int channel) {
    for (const workload *const *each = workloads;; each++) {
        if (*each && !(*each)->folder && !(*each)->recording)
            continue;
        channel_send_text(channel, *each && (*each)->folder ? (*each)->folder->folder : NULL);
        channel_send_text(channel, *each ? (*each)->recording : NULL);
        if (!*each)
            return;
    }
}

wt_status worker_send(worker *self, const worker_request *request) {
    /* A process that has died shows in worker_receive. */
    if (!self->process.process) {
        WT_TRY(child_start("-worker", &self->options, &self->process));
        channel_send(self->process.channel, &self->settings, sizeof self->settings);
        channel_send_text(self->process.channel, self->settings.input.path);
        send_workloads(self->process.channel);
    }
    channel_send(self->process.channel, request, sizeof *request);
    for (int k = 0; k < WT_TEXT_COUNT; k++)
        channel_send_text(self->process.channel, request->subject.code[k]);
    return WT_OK;
}

static void explain_death(const worker *self, int wait_status, worker_reply *reply) {
    const int cause = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    *reply = (worker_reply){.outcome = cause == SIGALRM ? TRIAL_TIMED_OUT : TRIAL_TRAPPED};
    if (cause == SIGALRM) {
        snprintf(reply->message, sizeof reply->message, "it was still running after %g s", self->settings.timeout);
    } else if (cause == SIGKILL) {
        *reply = (worker_reply){.status = WT_OUT_OF_MEMORY};
        snprintf(reply->message, sizeof reply->message, "the worker was killed, perhaps for want of memory");
    } else {
        snprintf(reply->message, sizeof reply->message, "the worker died: %s", cause ? strsignal(cause) : "it exited");
    }
}

void worker_receive(worker *self, worker_reply *reply) {
    if (!channel_receive(self->process.channel, reply, sizeof *reply))
        explain_death(self, child_stop(&self->process), reply);
    else if (reply->outcome == TRIAL_TRAPPED)
        child_stop(&self->process);
}

static wt_status describe_device(const laboratory *lab, worker_reply *reply) {
    CUdevice device;
    reply->device = lab->device;
    WT_TRY(WT_CUDA(CtxGetDevice, &device));
    /* Only the warnings of a busy GPU need these. */
    wt_cuda.DeviceGetAttribute(&reply->pci_domain, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, device);
    wt_cuda.DeviceGetAttribute(&reply->pci_bus, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, device);
    wt_cuda.DeviceGetAttribute(&reply->pci_device, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, device);
    return WT_CUDA(DriverGetVersion, &reply->driver_version);
}

/* Loads as many sizes as there is memory for, and after the least, time. */
static wt_status load(laboratory *lab, const worker_request *request, worker_reply *reply) {
    const double start = timer_now_microseconds();
    FOR_EACH_SIZE (size, request->sizes) {
        const double before = timer_now_microseconds();
        const wt_status status = lab_load(lab, size);
        if (status != WT_OK)
            return status == WT_OUT_OF_MEMORY ? WT_OK : status;
        reply->sizes |= size_bit(size);
        /* Small sizes take many copies, so their cost says nothing of the next one's. */
        const double now = timer_now_microseconds(), growth = size < 22 ? 1 : 3;
        wt_set_message("the budget is too short");
        if (now - start + (now - before) * growth > request->seconds * 1e6) {
            reply->skipped = request->sizes & ~reply->sizes;
            break;
        }
    }
    return WT_OK;
}

/* A policy that is far behind at one size, such as one of a single block, could take minutes at the larger ones. */
static bool is_hopeless(double cold, double best_cold) {
    return best_cold && cold > HOPELESS_MICROSECONDS && cold > best_cold * HOPELESS_FACTOR;
}

static wt_status screen(laboratory *lab, const worker_request *request, worker_reply *reply) {
    const char *policy = request->policies[0];
    WT_TRY(lab_check(lab, policy, &request->geometry, &reply->thorough));
    bool hopeless = false;
    FOR_EACH_SIZE (size, request->sizes) {
        bool wanted = !(request->unsuited & size_bit(size));
        if (!wanted && !hopeless)
            WT_TRY(lab_can_afford(lab, policy, size, &wanted));
        *(wanted ? &reply->sizes : &reply->skipped) |= size_bit(size);
        if (!wanted)
            continue;
        WT_TRY(
            lab_screen(lab, policy, size, request->exhaustive ? 0 : request->best_cold[size], &reply->by_size[size]));
        hopeless = is_hopeless(reply->by_size[size].cold, request->best_cold[size]);
    }
    return WT_OK;
}

static wt_status perform(laboratory *lab, worker_request *request, worker_reply *reply) {
    if (!lab->device.arch)
        WT_TRY(lab_open(lab));
    if (request->task == TASK_OPEN)
        return describe_device(lab, reply);
    WT_TRY(lab_turn_to(lab, &request->subject));
    const int size = size_after(request->sizes, 0);
    switch (request->task) {
    case TASK_LOAD:
        return load(lab, request, reply);
    case TASK_SCREEN:
        return screen(lab, request, reply);
    case TASK_RACE:
        return lab_race(lab, request->policies, request->policy_count, size, request->seconds, reply->by_policy);
    case TASK_PROVE:
        return lab_prove(lab, request->policies, request->policy_count, size, reply->by_policy);
    case TASK_VERIFY:
        return lab_verify(lab, request->policies[0], size);
    default:
        return lab_floor(lab, size, &reply->bytes, request->task == TASK_FLOOR ? &reply->by_size[size] : NULL);
    }
}

/* A context that has trapped fails every call from then on. */
static trial_outcome judge(laboratory *lab, wt_status status) {
    lab_start_trial(lab);
    const bool trapped = wt_cuda.CtxSynchronize() != CUDA_SUCCESS;
    lab_end_trial(lab, WT_OK);
    if (trapped)
        return TRIAL_TRAPPED;
    lab_drop_handles(lab);
    return status == JOB_WRONG ? TRIAL_WRONG : status == WT_COMPILE_FAILED ? TRIAL_COMPILE_FAILED : TRIAL_LAUNCH_FAILED;
}

static bool receive_request(int channel, worker_request *request) {
    bool received = channel_receive(channel, request, sizeof *request);
    for (int k = 0; k < WT_TEXT_COUNT && received; k++)
        received = channel_receive_text(channel, &request->subject.code[k]);
    return received;
}

/* One that no longer opens is missed when a request names it. A recording's path stays with its workload. */
static bool receive_workloads(int channel) {
    for (char *folder = NULL, *recording = NULL;; free(folder)) {
        const workload *opened;
        if (!channel_receive_text(channel, &folder) || !channel_receive_text(channel, &recording))
            return false;
        if (!folder && !recording)
            return true;
        folder ? workload_open_folder(folder, &opened) : workload_open_recording(recording, &opened);
    }
}

static int serve(int argc, char **argv) {
    static laboratory lab;
    const int channel = child_begin(argc, argv, &lab.options);
    if (!channel_receive(channel, &lab.settings, sizeof lab.settings) ||
        !channel_receive_text(channel, (char **)&lab.settings.input.path) || !receive_workloads(channel))
        return EXIT_FAILED;
    for (worker_request request; receive_request(channel, &request);) {
        worker_reply reply = {0};
        const wt_status status = perform(&lab, &request, &reply);
        snprintf(reply.message, sizeof reply.message, "%s", wt_message());
        if (status != WT_OK && status != WT_NO_COMPILER && lab.on_trial)
            reply.outcome = judge(&lab, status);
        else
            reply.status = status;
        channel_send(channel, &reply, sizeof reply);
    }
    return EXIT_FAILED;
}
COMMAND("-worker", NULL, serve);
