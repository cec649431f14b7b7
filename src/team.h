/* Running one job on several threads, the caller's among them. */
#ifndef BLOOMERY_TEAM_H
#define BLOOMERY_TEAM_H

enum { MAX_TEAM = 64 };

typedef struct team team;

/* Each member runs the job once. `members` is how many there turned out to be. */
typedef void team_job(team *self, void *context, unsigned member, unsigned members);

/* Returns when all are done. Where a thread cannot be started the team is smaller, at worst one. */
void blm_team_run(unsigned most_members, team_job *job, void *context);

/* Waits until every member has come here. */
void blm_team_meet(team *self);

#endif
