#include "team.h"

#include <pthread.h>
#include <signal.h>

struct team {
    team_job *job;
    void *context;
    unsigned members;
    unsigned started;
    pthread_mutex_t starting; /* held until the number of members is known */
    pthread_barrier_t meeting;
};

static void *run_member(void *argument) {
    team *self = argument;
    pthread_mutex_lock(&self->starting);
    unsigned member = ++self->started;
    pthread_mutex_unlock(&self->starting);
    self->job(self, self->context, member, self->members);
    return NULL;
}

void blm_team_run(unsigned most_members, team_job *job, void *context) {
    team self = {
        .job = job, .context = context, .members = 1, .starting = PTHREAD_MUTEX_INITIALIZER};
    pthread_t threads[MAX_TEAM] = {0};

    /* The caller's signals stay with the caller's threads. */
    sigset_t all;
    sigset_t callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    pthread_mutex_lock(&self.starting);
    while (self.members < most_members && self.members < MAX_TEAM &&
           pthread_create(&threads[self.members], NULL, run_member, &self) == 0) {
        self.members++;
    }
    pthread_barrier_init(&self.meeting, NULL, self.members);
    pthread_mutex_unlock(&self.starting);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);

    job(&self, context, 0, self.members);
    for (unsigned member = 1; member < self.members; member++) {
        pthread_join(threads[member], NULL);
    }
    pthread_barrier_destroy(&self.meeting);
}

void blm_team_meet(team *self) {
    pthread_barrier_wait(&self->meeting);
}
